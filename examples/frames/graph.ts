import type { Mode } from "../common/panel.ts";

const SECONDS = 60;
/** In CSS pixels, as are all lengths here. */
const MARGIN = { left: 36, right: 10, top: 14, bottom: 26 };
const COLOURS: Record<Mode, string> = { plain: "--series-1", stretto: "--series-0" };

/** Makes the frame-rate graph, and gives the function that adds a second to it. */
export function createGraph(canvas: HTMLCanvasElement): (rate: number, mode: Mode) => void {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const seconds: { rate: number; mode: Mode }[] = [];

  function draw(): void {
    // The bitmap follows the element's size. A fixed one would shrink on a phone, and its text with it.
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);

    const theme = getComputedStyle(canvas);
    const fastest = Math.max(60, ...seconds.map(({ rate }) => rate - 5));
    const tick = fastest > 150 ? 60 : 30;
    const top = Math.ceil(fastest / tick) * tick;
    const barWidth = (width - MARGIN.left - MARGIN.right) / SECONDS;
    const floor = height - MARGIN.bottom;
    const scale = (floor - MARGIN.top) / top;
    pen.fillStyle = theme.getPropertyValue("--line");
    for (let rate = 0; rate <= top; rate += tick)
      pen.fillRect(MARGIN.left, floor - rate * scale, barWidth * SECONDS, 1);

    pen.fillStyle = theme.getPropertyValue("--muted");
    pen.font = "13px system-ui, sans-serif";
    pen.fillText(`${SECONDS} s ago`, MARGIN.left, height - 8);
    pen.textAlign = "right";
    pen.fillText("now", width - MARGIN.right, height - 8);
    for (let rate = 0; rate <= top; rate += tick) pen.fillText(String(rate), MARGIN.left - 6, floor - rate * scale + 5);

    seconds.forEach(({ rate, mode }, index) => {
      const left = width - MARGIN.right - (seconds.length - index) * barWidth;
      pen.fillStyle = theme.getPropertyValue(COLOURS[mode]);
      pen.fillRect(left, floor + 1, 0.8 * barWidth, -2 - rate * scale);
    });
  }

  new ResizeObserver(draw).observe(canvas);
  return (rate, mode) => {
    if (seconds.push({ rate, mode }) > SECONDS) seconds.shift();
    draw();
  };
}

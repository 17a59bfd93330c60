import type { Chart } from "./chart.ts";
import { elementOf } from "./dom.ts";
import { html, note } from "./html.ts";
import { downloadSvg, drawChart } from "./plots.ts";

/** A card with a chart, drawn once it is shown and again when its width changes, and a button that saves it. */
export function figure(chart: Chart, remark = chart.caption): HTMLElement {
  const card = elementOf(html`<figure class="card"><figcaption><span>${chart.title}</span>
<button type="button" aria-label="Save as SVG: ${chart.title}">SVG</button></figcaption><div class="canvas"></div>${note(remark)}</figure>`);
  const canvas = card.querySelector(".canvas") as HTMLElement;
  const save = (): void => downloadSvg(canvas.querySelector("svg") ?? drawChart(chart));
  card.querySelector("button")?.addEventListener("click", save);
  let drawn = 0;
  const observer = new ResizeObserver(() => {
    const width = canvas.clientWidth;
    if (!canvas.isConnected) observer.disconnect();
    if (width === 0 || width === drawn) return;
    drawn = width;
    // Drawing changes the height that is being observed, which must wait for the next frame.
    requestAnimationFrame(() => canvas.replaceChildren(drawChart(chart, width)));
  });
  observer.observe(canvas);
  return card;
}

import { clear, show } from "./panel.ts";

const WINDOW_MS = 3000;

/** Shows the longest frame of the last 3 s in `#frame`. Returns the function that forgets the frames so far. */
export function showLongestFrame(): () => void {
  let frames: { end: number; ms: number }[] = [];
  let start = performance.now();

  function endFrame(): void {
    const end = performance.now();
    frames = [...frames.filter((frame) => frame.end > end - WINDOW_MS), { end, ms: end - start }];
    show({ frame: `${Math.max(...frames.map(({ ms }) => ms)).toFixed(0)} ms` });
    start = end;
    requestAnimationFrame(endFrame);
  }

  function forget(): void {
    frames = [];
    // A click on the switch waits for a freeze to end, so the frame under way may hold the old mode's freeze.
    start = performance.now();
    clear("frame");
  }

  requestAnimationFrame(endFrame);
  // A hidden tab draws nothing, and the time away is not a long frame.
  document.addEventListener("visibilitychange", forget);
  return forget;
}

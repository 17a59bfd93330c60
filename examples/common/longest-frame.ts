import { show } from "./panel.ts";

const WINDOW_MS = 3000;

/** Shows the longest frame of the last 3 s in `#frame`. Returns the function that forgets the frames so far. */
export function showLongestFrame(): () => void {
  let frames: { end: number; ms: number }[] = [];
  const watch = (start: number): void => {
    requestAnimationFrame(() => {
      const end = performance.now();
      frames = [...frames.filter((frame) => frame.end > end - WINDOW_MS), { end, ms: end - start }];
      show({ frame: `${Math.max(...frames.map(({ ms }) => ms)).toFixed(0)} ms` });
      watch(end);
    });
  };
  watch(performance.now());
  return () => {
    frames = [];
  };
}

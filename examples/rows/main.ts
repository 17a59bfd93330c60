import { showLongestFrame } from "../common/longest-frame.ts";
import { byId, clear, type Mode, onMode, say, show } from "../common/panel.ts";
import { type Source, startSource } from "./source.ts";

const button = byId<HTMLButtonElement>("load");
const forgetFrames = showLongestFrame();
let mode: Mode;
/** The worker. The first load starts it. */
let source: Source | undefined;

/** Ends the worker, so that rows which are on their way never arrive, and clears the figures. */
function reset(): void {
  source?.link.close();
  source = undefined;
  button.disabled = false;
  forgetFrames();
  clear("time", "rows", "sum");
  say("");
}

async function load(): Promise<void> {
  source ??= startSource();
  const asked = source;
  const count = Number(byId<HTMLSelectElement>("count").value);
  button.disabled = true;
  clear("time", "rows", "sum");
  say("");
  try {
    await asked.link.ready;
    const start = performance.now();
    const orders = await asked.orders[mode](count);
    const time = `${(performance.now() - start).toFixed(0)} ms`;
    if (asked !== source) return;
    const cents = orders.reduce((sum, order) => sum + order.cents, 0);
    show({ time, rows: orders.length, sum: (cents / 100).toFixed(2) });
    button.disabled = false;
  } catch (error) {
    if (asked !== source) return;
    reset();
    say(`${error} Press “Load” to try once more.`);
  }
}

/** A script moves the dot. A CSS animation would go on while the page is frozen. */
function animate(time: number): void {
  byId("dot").style.left = `${50 + 45 * Math.sin(time / 400)}%`;
  requestAnimationFrame(animate);
}

button.addEventListener("click", load);
onMode((chosen) => {
  mode = chosen;
  reset();
});
requestAnimationFrame(animate);

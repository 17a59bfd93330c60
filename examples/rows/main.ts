import { connect } from "stretto";
import { showLongestFrame } from "../common/longest-frame.ts";
import { byId, type Mode, onMode, show } from "../common/panel.ts";
import type { Order } from "./orders.ts";
import type { Api } from "./worker.ts";

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const link = connect<Api>(worker);
const button = byId<HTMLButtonElement>("load");
const forgetFrames = showLongestFrame();
let mode: Mode;

const fetchOrders: Record<Mode, (count: number) => Promise<Order[]>> = {
  stretto: (count) => link.call.orders(count),
  plain: (count) =>
    new Promise((resolve) => {
      worker.addEventListener("message", ({ data }) => resolve(data), { once: true });
      worker.postMessage(count);
    }),
};

async function load(): Promise<void> {
  const asked = mode;
  const start = performance.now();
  button.disabled = true;
  try {
    const orders = await fetchOrders[asked](Number(byId<HTMLSelectElement>("count").value));
    const time = `${(performance.now() - start).toFixed(0)} ms`;
    const cents = orders.reduce((sum, order) => sum + order.cents, 0);
    if (asked === mode) show({ time, rows: orders.length, sum: (cents / 100).toFixed(2) });
  } finally {
    button.disabled = false;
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
  forgetFrames();
  show({ time: "–", rows: "–", sum: "–" });
});
requestAnimationFrame(animate);

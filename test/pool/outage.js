// A pool whose workers can no longer start. Once it has tried again, the process is left to end by itself.
import { setTimeout as sleep } from "node:timers/promises";
import { createPool } from "stretto";
import { startWorker } from "../harness/worker-kinds.js";

let starts = 0;
// The first retry after the three quick ones hangs in its setup.
const setup = (link) => ++starts > 1 && (starts > 4 ? link.call.never() : Promise.reject(new Error("no database")));
const pool = createPool(() => startWorker("threads", new URL("workers/plain.js", import.meta.url)), {
  size: 1,
  setup,
  startTimeout: 1e6,
});
await pool.call.exit().catch(() => {});
console.log((await pool.call.later(1).catch((error) => error)).cause.message);
while (starts < 5) await sleep(10);

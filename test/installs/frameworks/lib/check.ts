import { connect, createPool } from "stretto";
import { runBusyJob } from "./busy.ts";
import type { Api } from "./worker.ts";

const spawn = () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });

/** Uses a worker, a pool and a compiled function, and tells what came of each. */
export async function check(): Promise<string> {
  const link = connect<Api>(spawn());
  const pool = createPool<Api>(spawn, { size: 2 });
  const found = {
    sum: await link.call.add(1, 2),
    transport: link.transport,
    squares: await Array.fromAsync(pool.map("square", [1, 2, 3])),
    pageJob: await runBusyJob(),
    workerJob: await link.call.runBusyJob(),
  };
  await Promise.all([link.close(), pool.close()]);
  return JSON.stringify(found);
}

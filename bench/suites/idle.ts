import { type Method, realClock, WorkerGroup } from "../../src/lab/measure/index.ts";
import { postMessageMethod, strettoMethod } from "../methods/index.ts";
import type { Context, Suite } from "../suite.ts";
import { WORKER } from "../timings.ts";

/** Time for the compiler and the garbage collector to finish what the calls began. */
const SETTLE_MS = 500;

/** The process's share of a core once a worker that has been busy is left alone. */
async function idleShare(context: Context, method: Method): Promise<number | undefined> {
  const group = new WorkerGroup(WORKER, method);
  try {
    const { call } = await group.watch(group.open({ operation: "echo" }), 30_000, "Starting the worker");
    for (let i = 0; i < 2000; i++) await call(i);
    await realClock.sleep(SETTLE_MS);
    return await context.cpuShare(context.quick ? 700 : 2000);
  } finally {
    await group.close();
  }
}

/** What a link costs while nobody calls. The engine's own background work is counted against it. */
export const idle: Suite = {
  name: "idle",
  about: "processor time of the whole JavaScript process, after a burst of calls",
  cases: [
    {
      name: "an idle link",
      async run(context) {
        const plain = await idleShare(context, postMessageMethod);
        const linked = await idleShare(context, strettoMethod);
        if (plain === undefined || linked === undefined) return { skipped: "a browser's processor time needs /proc" };
        return {
          amounts: [
            { name: "Stretto", value: linked, unit: "cores", limit: 0.01 },
            { name: "a plain worker", value: plain, unit: "cores" },
          ],
        };
      },
    },
  ],
};

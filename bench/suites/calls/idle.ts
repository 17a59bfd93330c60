import { type Method, realClock, WorkerGroup } from "../../../src/lab/measure/index.ts";
import { postMessageMethod, strettoMethod } from "../../methods/index.ts";
import { type Suite, type SuiteContext, skip } from "../cases.ts";
import { WORKER } from "./race.ts";

/** Time for the compiler and the garbage collector to finish what the calls began. */
const SETTLE_MS = 500;

/** The share of one core that this engine's JavaScript process uses over the next `ms`. */
async function cpuShare({ cpuUrl }: SuiteContext, ms: number): Promise<number> {
  if (cpuUrl) return (await (await fetch(`${cpuUrl}?over=${ms}`)).json()).ms / ms;
  const start = performance.now();
  const before = process.cpuUsage();
  await realClock.sleep(ms);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / (performance.now() - start);
}

/** That share once a worker that has been busy is left alone. */
async function idleShare(context: SuiteContext, method: Method): Promise<number> {
  const group = new WorkerGroup(WORKER, method);
  try {
    const { call } = await group.watch(group.open({ operation: "echo" }), 30_000, "Starting the worker");
    for (let i = 0; i < 2000; i++) await call(i);
    await realClock.sleep(SETTLE_MS);
    return await cpuShare(context, context.quick ? 700 : 2000);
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
      async measure(context) {
        if (context.engine !== "node" && !context.cpuUrl) return skip("a browser's processor time needs /proc");
        const plain = await idleShare(context, postMessageMethod);
        const linked = await idleShare(context, strettoMethod);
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

import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { pinnableCores } from "../../src/lab/launcher/cores.ts";
import type { Context, Findings } from "../suite.ts";
import { backlog } from "./backlog.ts";
import { type Setting, SIZE } from "./contenders.ts";
import { server } from "./server.ts";
import { even, inFlight, mixed, NEARLY, oneByOne } from "./throughput.ts";
import { urgentCall } from "./urgent.ts";

const CROWD = 8;
const ONE_WORKER: Setting = { size: 1, besideLink: true };

/** A pool may take this many times as long as a plain link. */
const POOL_OVERHEAD = 1.5;

async function onTwoCores(run: () => Promise<Findings>): Promise<Findings> {
  if (availableParallelism() === 2) return run();
  const cores = pinnableCores();
  if (cores.length < 2) return { skipped: "needs exactly 2 cores, or more with Linux and taskset" };
  const pin = (list: number[]): void => {
    const { status, stderr } = spawnSync("taskset", ["-a", "-p", "-c", list.join(","), String(process.pid)]);
    if (status !== 0) throw new Error(`taskset failed: ${stderr}`);
  };
  pin(cores.slice(0, 2));
  return run().finally(() => pin(cores));
}

/** The cases of the suite `pools`. */
export const CASES = {
  oneByOne: (context) => oneByOne(context, { size: SIZE }, 10),
  inFlight: (context) => inFlight(context, 1000, { size: SIZE }, 10),
  oneWorkerOneByOne: (context) => oneByOne(context, ONE_WORKER),
  oneWorkerInFlight: (context) => inFlight(context, 1000, ONE_WORKER, 1 / POOL_OVERHEAD),
  even: (context) => even(context, NEARLY),
  mixed,
  urgentCall,
  server,
  backlog,
  crowdedTiny: (context) => onTwoCores(() => inFlight(context, 1000, { size: CROWD }, 1)),
  crowdedEven: (context) => onTwoCores(() => even(context, 1, CROWD, 2)),
} satisfies Record<string, (context: Context) => Promise<Findings>>;

import { realClock } from "../../../src/lab/measure/index.ts";
import type { Targets } from "../cases.ts";
import { type OpenedPool, POOLS, type Setting, SIZE } from "./open.ts";

/** A pool with its name. */
export type AnyPool = OpenedPool & { name: string };

/** A setting for all the pools of a case. `rivals` names those beside Stretto's, if not all the other libraries. */
export type Contest = Setting & { rivals?: string[] };

/** A pool that has lost a task may never close, and must not hide the error that names it (ms). */
const CLOSE_PATIENCE = 3000;

/** Starts every pool, Stretto's first, and closes them after `use`. */
export async function withPools<Result>(contest: Contest, use: (pools: AnyPool[]) => Promise<Result>): Promise<Result> {
  // With 8 workers and 1,000 tasks in flight, poolifier's queue stalls with most of them unanswered.
  const queued = contest.size <= SIZE ? ["poolifier+queue"] : [];
  const { rivals = ["piscina", "tinypool", "workerpool", "poolifier", ...queued] } = contest;
  const pools: AnyPool[] = [];
  try {
    for (const name of ["stretto", ...rivals]) pools.push({ name, ...(await POOLS[name](contest)) });
    return await use(pools);
  } finally {
    await Promise.all(pools.map((pool) => Promise.race([pool.close(), realClock.sleep(CLOSE_PATIENCE)])));
  }
}

/** The same target against every rival, and so against the best of them. */
export function againstAll(pools: readonly AnyPool[], target: number): Targets {
  return Object.fromEntries(pools.slice(1).map(({ name }) => [name, target]));
}

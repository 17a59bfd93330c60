import { createPool, type PoolOptions } from "../../../index.ts";
import { type MeasureOptions, measure, startThread, type Thread, type VariantResult } from "../../measure/index.ts";
import { expectedResult, type work } from "../../measure/work.ts";
import { assetUrl } from "../../run/assets.ts";

/** One pool of a sweep. */
export interface PoolShape {
  size: number;
  strategy: NonNullable<PoolOptions["strategy"]>;
}

/** Pools to set against each other, and their work. Plain data, so that another process can run it. */
export interface PoolComparison {
  shapes: PoolShape[];
  /** The tasks in one batch. */
  tasks: number;
  /** The ms that one unit of fixed work takes here. */
  unitTime: number;
  options: Pick<MeasureOptions, "seed" | "timeBox" | "warmUp">;
}

/** Task lengths in ms. They differ, or no strategy could do better than another. */
const LENGTHS = [0.25, 0.25, 0.5, 1, 3];

/** Each pool's time for a task, in the order of `shapes`, with batches submitted at once and every result checked. */
export async function comparePools(
  { shapes, tasks, unitTime, options }: PoolComparison,
  hooks: Pick<MeasureOptions, "signal" | "onProgress"> = {},
): Promise<VariantResult[]> {
  const units = LENGTHS.map((ms) => Math.round(ms / unitTime));
  const expected = units.map((count) => expectedResult(1, count));
  const batch = Array.from({ length: tasks }, (_, index) => units[index % units.length]);
  const check = (_: unknown, results: unknown): void => {
    const wrong = (results as number[]).findIndex((result, index) => result !== expected[index % units.length]);
    if (wrong >= 0) throw new Error(`Task ${wrong + 1} gave a wrong result.`);
  };
  const spawn = (): Thread["worker"] => startThread(assetUrl("sweep.worker.js"), "pool").worker;
  const pools = shapes.map((shape) => createPool<{ work: typeof work }>(spawn, shape));
  try {
    await Promise.all(pools.map(({ ready }) => ready));
    const variants = pools.map((pool, index) => ({
      name: `${shapes[index].strategy}, size ${shapes[index].size}`,
      run: (input: number[]) => Promise.all(input.map((count) => pool.call.work(1, count))),
    }));
    const workload = { next: () => batch, check, operations: tasks };
    return (await measure(variants, workload, { ...options, ...hooks })).variants;
  } finally {
    await Promise.all(pools.map((pool) => pool.close({ force: true })));
  }
}

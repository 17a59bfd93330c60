import { createPool, type PoolOptions } from "../../../index.ts";
import { type MeasureOptions, measure, startThread, type VariantResult } from "../../measure/index.ts";
import { assetUrl } from "../../run/assets.ts";
import { churn } from "./work.ts";

/** One pool of a sweep. */
export interface Shape {
  size: number;
  strategy: NonNullable<PoolOptions["strategy"]>;
}

/** Pools to set against each other, and their work. Plain data, so that another process can run it. */
export interface Race {
  shapes: Shape[];
  /** The tasks in one batch. */
  tasks: number;
  stepsPerMs: number;
  options: Pick<MeasureOptions, "seed" | "timeBox" | "warmUp">;
}

/** Task lengths in ms. They differ, or no strategy could do better than another. */
const LENGTHS = [0.25, 0.25, 0.5, 1, 3];

/** Each pool's time for a task, in the order of `shapes`, with batches submitted at once and every result checked. */
export async function runRace(
  { shapes, tasks, stepsPerMs, options }: Race,
  hooks: Pick<MeasureOptions, "signal" | "onProgress"> = {},
): Promise<VariantResult[]> {
  const steps = LENGTHS.map((ms) => Math.round(ms * stepsPerMs));
  const expected = steps.map(churn);
  const batch = Array.from({ length: tasks }, (_, index) => steps[index % steps.length]);
  const check = (_: unknown, results: unknown): void => {
    const wrong = (results as number[]).findIndex((result, index) => result !== expected[index % steps.length]);
    if (wrong >= 0) throw new Error(`Task ${wrong + 1} gave a wrong result.`);
  };
  const spawn = (): ReturnType<typeof startThread>["worker"] => startThread(assetUrl("sweep.worker.js"), "pool").worker;
  const pools = shapes.map((shape) => createPool<{ churn: typeof churn }>(spawn, shape));
  try {
    await Promise.all(pools.map(({ ready }) => ready));
    const variants = pools.map((pool, index) => ({
      name: `${shapes[index].strategy}, size ${shapes[index].size}`,
      run: (input: number[]) => Promise.all(input.map((count) => pool.call.churn(count))),
    }));
    const workload = { next: () => batch, check, operations: tasks };
    return (await measure(variants, workload, { ...options, ...hooks })).variants;
  } finally {
    await Promise.all(pools.map((pool) => pool.close({ force: true })));
  }
}

import { expectResult } from "../cases.ts";
import type { AnyPool } from "./contenders.ts";
import { churn } from "./tasks.node.ts";

/** Runs one job on a pool, and rejects if the result is wrong. */
export type Job = (pool: AnyPool, id: number) => Promise<void>;

const PROBE_STEPS = 2_000_000;

function stepsPerMs(): number {
  const times = Array.from({ length: 12 }, (_, id) => {
    const from = performance.now();
    churn({ steps: PROBE_STEPS, id });
    return performance.now() - from;
  });
  return PROBE_STEPS / Math.min(...times);
}

/** The work that takes `ms` on an undisturbed core of this machine. */
export function jobOf(ms: number, task: "churn" | "urgent" = "churn"): Job {
  const steps = Math.round(ms * stepsPerMs());
  const base = churn({ steps, id: 0 });
  return async (pool, id) => expectResult(await pool.run(task, { steps, id }), base + id);
}

/** Submits `count` tiny tasks at once. */
export function submitSums(pool: AnyPool, count: number): Promise<number>[] {
  const replies: Promise<number>[] = [];
  for (let a = 0; a < count; a++) replies.push(pool.run("add", { a, b: 1 }));
  return replies;
}

/** Checks every answer to `submitSums`. */
export function checkSums(sums: readonly number[], count: number): void {
  for (let a = 0; a < count; a++) expectResult(sums[a], a + 1);
}

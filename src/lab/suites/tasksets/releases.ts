import type { TaskSet } from "./generate.ts";

/** One planned job. Times are in ms from the start of the run. */
export interface Release {
  readonly at: number;
  readonly deadline: number;
  /** Rate-monotonic: the shorter the period, the higher. */
  readonly priority: number;
  /** How much work it does. */
  readonly units: number;
}

/** The most jobs in one run. Each has a timer of its own from the start. */
const MAX_RELEASES = 100_000;

/** Every job of a run, in order of release. Planned in advance, so that a busy thread moves no deadline. */
export function planReleases(tasks: TaskSet, duration: number, unitTime: number): Release[] {
  const counts = tasks.map(({ period }) => Math.ceil(duration / period));
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (total > MAX_RELEASES) {
    throw new RangeError(`The set releases ${total} jobs in ${duration} ms; the limit is ${MAX_RELEASES}.`);
  }
  const releases = tasks.flatMap(({ wcet, period }, task) => {
    const priority = tasks.filter((other) => other.period > period).length;
    const units = Math.round(wcet / unitTime);
    return Array.from({ length: counts[task] }, (_, job) => {
      return { at: job * period, deadline: (job + 1) * period, priority, units };
    });
  });
  return releases.sort((a, b) => a.at - b.at);
}

/** The jobs that were due within the run, and finished late or never. `finishes` has Infinity for never. */
export function countMisses(releases: readonly Release[], finishes: ArrayLike<number>, duration: number): number {
  return releases.filter(({ deadline }, job) => deadline <= duration && finishes[job] > deadline).length;
}

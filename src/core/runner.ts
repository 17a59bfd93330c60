import type { JobOptions } from "./job-options.ts";

/** What a link needs of a scheduler: the result of `createScheduler` from `stretto/scheduler`. */
export interface JobRunner {
  /** Submits a job. Only a scheduler of Stretto's will do: an object that just has this method is refused. */
  run(fn: () => unknown, args: readonly [], options: JobOptions): Promise<unknown>;
}

/** The key of a scheduler's `RunnerHooks`. It is the same in every copy of the package. */
export const HOOKS: unique symbol = /* @__PURE__ */ Symbol.for("stretto.runner.1");

/** The rest of what a link needs, which is no part of the public API. */
export interface RunnerHooks {
  /** Called between slices, to take in jobs that need no event loop to arrive. */
  readonly inlets: Set<() => void>;
  /** Like `run`, for a job that starts only once the microtasks of the jobs before it have run. Older copies lack it. */
  readonly runHandler?: JobRunner["run"];
  /** A function that is put in `callee` just before its call can suspend the job. If it is compiled, it takes itself out. */
  readonly machine: { callee: unknown };
}

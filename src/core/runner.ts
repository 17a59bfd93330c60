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
  /**
   * The scheduler calls each of these between two slices of work. A link adds one that reads the calls which have
   * arrived and submits them, so that they need not wait for a turn of the event loop.
   */
  readonly inlets: Set<() => void>;
  /**
   * Like `run`, for a job that starts only once the microtasks of the jobs before it have run. Older copies lack it.
   */
  readonly runHandler?: JobRunner["run"];
  /**
   * A compiled function can suspend its job only if its caller stores it in `callee` just before the call. It clears
   * `callee` as it starts, so if a function is still there after its call, it was not compiled.
   */
  readonly machine: { callee: unknown };
}

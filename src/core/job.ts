import { perThread } from "./thread.ts";

/** The job that the running code belongs to. It can be passed on as job options. */
export interface Job {
  /** Aborts when the job is cancelled or runs out of time, or when its link closes. */
  readonly signal: AbortSignal;
  /** Higher is more urgent. */
  readonly priority: number;
  /** The deadline on this thread's `performance.now()`, or Infinity. */
  readonly deadlineAt: number;
  /** The label that the job was given. */
  readonly name: string | undefined;
  /** Whether the job was aborted. It needs no event loop, so it works inside a synchronous loop. */
  readonly aborted: boolean;
  /** The ms left until the deadline or the time-out, whichever is first. Negative once late, Infinity with neither. */
  remaining(): number;
  /** Throws the reason if the job was aborted. Like `aborted`, it works inside a synchronous loop. */
  throwIfAborted(): void;
}

/**
 * A job, with the members that only the link or scheduler which runs it uses. Most jobs never look at their signal, so
 * it is made on first use.
 */
export class ActiveJob implements Job {
  priority = 0;
  deadlineAt = Infinity;
  expiresAt = Infinity;
  name: string | undefined = undefined;
  /** Whether there is anything for a job submitted inside this one to inherit. */
  hasTerms = false;
  #controller: AbortController | undefined = undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get aborted(): boolean {
    if (!this.#controller?.signal.aborted) this.refresh();
    return !!this.#controller?.signal.aborted;
  }

  remaining(): number {
    return Math.min(this.deadlineAt, this.expiresAt) - performance.now();
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.signal.reason;
  }

  /** Aborts the job. Only the first reason counts. */
  abort(reason?: unknown): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(reason);
  }

  /**
   * Runs whenever `aborted` is read, until the job is aborted. A synchronous loop keeps timers and messages from being
   * delivered, so a subclass checks here for a time-out or a cancel, and calls `abort`.
   */
  protected refresh(): void {}
}

/** Where a thread notes the job whose code is on the stack. */
export interface Running {
  job: ActiveJob | undefined;
}

/**
 * Gives this thread's `Running`. Code that runs for every call keeps that object and uses its `job` directly, which
 * saves calling `runningJob` and `enterJob`.
 */
export const running: () => Running = /* @__PURE__ */ perThread<Running>("job.1", () => ({ job: undefined }));

/** The job whose code is on the stack. */
export function runningJob(): ActiveJob | undefined {
  return running().job;
}

/** Makes `job` the running job, and returns the one to put back afterwards. */
export function enterJob(job: ActiveJob | undefined): ActiveJob | undefined {
  const outer = runningJob();
  running().job = job;
  return outer;
}

/**
 * The job that the running handler belongs to. Call it before the handler's first `await`, and keep the result.
 * Anywhere else it gives a job that has no deadline and is never aborted, so handlers also work as plain functions.
 */
export function currentJob(): Job {
  return runningJob() ?? new ActiveJob();
}

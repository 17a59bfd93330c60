import { type CoroutineJob, createCoroutine } from "./coroutine.ts";
import { type Frame, isGenerator, type Mode, machine, RUNNING, recover } from "./machine.ts";
import type { Queued } from "./ready-queue.ts";

/**
 * Each suspension moves frames off the native stack, so endless recursion may never overflow it. This limit stops it.
 */
const MAX_FRAMES = 100_000;

/** What resuming a frame takes from the budget. */
const RESUME_COST = 8;

/** What a strand needs of its job. */
export interface StrandJob extends CoroutineJob {
  readonly fn: (...args: never[]) => unknown;
  readonly receiver: unknown;
  readonly args: readonly unknown[];
  compiled: boolean;
  throwIfAborted(): void;
}

/** Calls the job's function. */
function start(job: StrandJob): unknown {
  // The job's time-out may have passed while its alarm has yet to fire. Such a job must not start.
  job.throwIfAborted();
  machine.callee = job.fn;
  let result: unknown;
  try {
    result = job.fn.apply(job.receiver, job.args as never[]);
  } finally {
    // A compiled function clears `callee` as it starts. Any other function leaves it set.
    job.compiled = machine.callee !== job.fn;
  }
  if (job.compiled || !isGenerator(result)) return result;
  const steered = machine.steer?.(result);
  job.compiled = !!steered;
  return createCoroutine(job, steered ?? result, true).resume("next", undefined);
}

/**
 * One line of execution in a job, and what the ready queue holds. A job starts with one, and each marked async
 * function goes on in one of its own after an `await`.
 */
export class Strand<Job extends StrandJob | undefined = undefined> implements Queued {
  first = 0;
  second = 0;
  order = 0;
  index = -1;
  previous: Queued | undefined = undefined;
  next: Queued | undefined = undefined;
  declare readonly job: Job;
  /** The suspended calls, innermost last. Undefined until the job's function has been called and has suspended. */
  declare frames: Frame[] | undefined;
  /** What the innermost frame is to be resumed with, and at last the strand's outcome. */
  mode: Mode = "next";
  value: unknown = undefined;
  /** How many frames, from the outermost, are still to be aborted. Those above them are running `finally` blocks. */
  doomed = 0;

  constructor(job: Job, frames: Frame[] | undefined) {
    this.job = job;
    this.frames = frames;
  }

  /** Runs until the scheduler says stop or nothing is left. Returns whether the strand has ended. */
  advance(): boolean {
    do {
      try {
        this.value = this.frames ? this.#resume(this.frames) : start(this.job as StrandJob);
        this.mode = "next";
      } catch (error) {
        if (machine.signal) recover();
        this.mode = "throw";
        this.value = error;
      }
      machine.callee = null;
      if (machine.signal && machine.unwinds(this.value)) return this.suspend();
      if (!this.frames?.length) return true;
      machine.budget -= RESUME_COST;
    } while (machine.budget > 0 || !machine.driver?.tick());
    return false;
  }

  #resume(frames: Frame[]): unknown {
    const frame = frames.pop() as Frame;
    if (frames.length >= this.doomed) return frame.resume(this.mode, this.value);
    this.doomed = frames.length;
    return frame.resume("return", undefined);
  }

  /** Marks all current frames as aborted: each is resumed with "return", and so runs only its `finally` blocks. */
  doom(): void {
    this.doomed = this.frames?.length ?? 0;
  }

  /** Takes the frames that have just unwound. */
  suspend(): boolean {
    const { unwound } = machine;
    this.frames ??= [];
    machine.signal = RUNNING;
    while (unwound.length > 0) this.frames.push(unwound.pop() as Frame);
    this.value = undefined;
    if (this.frames.length > MAX_FRAMES) {
      this.mode = "throw";
      this.value = new RangeError("Maximum call stack size exceeded");
    }
    return false;
  }
}

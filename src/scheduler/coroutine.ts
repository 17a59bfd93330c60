import { StrettoError } from "../core/errors.ts";
import { type Frame, isThenable, type Mode, machine, recover } from "./machine.ts";

/** What a bare `yield` takes from a budget that tunes itself. Nothing is known of the work between two of them. */
const YIELD_COST = 256;

/** What a coroutine needs of its job. */
export interface CoroutineJob {
  readonly engine: { owesTurn: boolean; readonly holds: readonly { strand: unknown }[]; readonly running: unknown };
  readonly signal: AbortSignal;
  readonly fixedBudget: boolean;
  conclude(returned: boolean, value: unknown): void;
  pause(frame: Frame, promise: unknown): void;
}

/** The error for an `await` in a critical section or on a resource. */
export function awaitWhileHolding(): StrettoError {
  return new StrettoError("UNSUPPORTED", "A job cannot await in critical() or use(). Await after it.");
}

/**
 * The frame of something that can await: a marked async function, or a job's generator. When it first awaits or ends,
 * it returns its promise to its caller's frame, as an async function does.
 */
export interface Coroutine extends Frame {
  /**
   * What it returns to its caller. For an async function, the engine replaces this with the function's own promise,
   * which settles when the original does.
   */
  promise: Promise<unknown>;
}

/**
 * `handWritten` is true for a job's own generator, in which a `yield` of anything but a promise is a preemption point.
 * It is false for the compiled body of an async function, which yields to suspend if the signal is set, and else to
 * await.
 */
export function createCoroutine(job: CoroutineJob, generator: Generator, handWritten: boolean): Coroutine {
  const { engine } = job;
  let resolve: (value: unknown) => void;
  let reject: (error: unknown) => void;
  let aborted = false;

  const end = (returned: boolean, value: unknown): void => {
    engine.owesTurn = true;
    if (aborted) reject(job.signal.reason);
    // This generator is the whole job, so settle the job directly. Going through the promise would delay that.
    else if (handWritten) job.conclude(returned, value);
    else (returned ? resolve : reject)(value);
  };

  /** Runs the generator until it ends, waits or is preempted. */
  const drive = (mode: Mode, value: unknown): unknown => {
    let step = generator[mode](value);
    while (!step.done) {
      const preemptible = handWritten && !isThenable(step.value);
      if (preemptible) machine.budget -= job.fixedBudget ? 1 : YIELD_COST;
      if (machine.signal || (preemptible && machine.budget <= 0 && machine.tick())) return machine.unwound.push(frame);
      if (preemptible) step = generator.next();
      else if (engine.running && engine.holds.at(-1)?.strand === engine.running)
        step = generator.throw(awaitWhileHolding());
      else return job.pause(frame, step.value);
    }
    return end(true, step.value);
  };

  const frame: Coroutine = {
    promise: new Promise((onValue, onError) => {
      resolve = onValue;
      reject = onError;
    }),
    resume(mode, value) {
      if (mode === "return") {
        aborted = true;
        // This promise is going to reject, and the code that would await it may have been aborted too. So mark it as
        // handled. The job's own promise reports the abort.
        frame.promise.catch(() => {});
      }
      try {
        drive(mode, value);
      } catch (error) {
        recover();
        end(false, error);
      }
      return frame.promise;
    },
  };
  return frame;
}

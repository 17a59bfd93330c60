/*
 * The state that compiled code shares with the scheduler. Compiled files outlive releases, so what they use of it is
 * frozen: a change needs a new version of the runtime beside this one.
 *
 * A compiled function is an ordinary function. It may suspend only if every caller up to the scheduler can suspend too.
 * Such a call is "on the chain". The caller proves that by putting the function in `callee` just before the call, or by
 * passing the machine as an extra argument.
 *
 * To suspend, a function adds a frame to `unwound` and returns; its caller sees `signal`, and does the same. Later the
 * frames are resumed one at a time, innermost first, each with the outcome of the one before, so the cost of resuming
 * does not depend on depth.
 */

import { perThread } from "../core/thread.ts";

/**
 * How a frame is resumed: with its callee's result, with what that threw, or to be aborted. They name generator
 * methods.
 */
export type Mode = "next" | "throw" | "return";

/** A suspended call. */
export interface Frame {
  /** Continues the call, and returns or throws as it does. If it suspends again, it is back in `unwound`. */
  resume(mode: Mode, value: unknown): unknown;
}

/** The scheduler's side of the machine, while it runs a job. */
export interface Driver {
  /** Called when the budget is spent. Refills it, and returns whether the job must suspend. */
  tick(): boolean;
  /** Runs the body of a marked async function up to its first `await`, and gives the promise of its result. */
  spawn(body: Generator): Promise<unknown>;
}

/** A call site whose callees could not be preempted, and ran for `duration` ms in all. */
export interface Suspect {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly kind: "unmarked" | "native" | "atomic";
  /** Why it is atomic. */
  readonly reason?: string;
  readonly duration: number;
}

/** The values of `signal`. The engine adds one more bit, `WANTS_RESULT`, while `onResult` is set. */
export const RUNNING = 0;
export const UNWINDING = 1;

export class Machine {
  /** The function that is about to be called on an unbroken chain. It clears this as it starts. */
  callee: unknown = null;
  /**
   * What the job may still spend before the scheduler looks at the clock. A compiled loop's iteration costs 1 to 32. A
   * hand-written `yield`, or a batch of array callbacks, costs more.
   */
  budget = 0;
  /** Not 0 if the caller of the function that has just returned must call `unwinds`. */
  signal: number = RUNNING;
  /** The frames that have suspended so far, innermost first. */
  readonly unwound: Frame[] = [];
  driver: Driver | undefined = undefined;
  /**
   * Receives the result of the call that is returning. The scheduler needs a marked async function's promise, which the
   * function itself cannot see. So it sets this and `signal`, and the caller hands the promise over in `unwinds`.
   */
  onResult: ((result: unknown) => void) | undefined = undefined;
  /** For version 1 only: the frame that is being resumed, until its function has read it on entry. */
  resuming: { point: number; budget: number } | undefined = undefined;
  /** For version 1 only: the variables of the frame being saved or resumed, a list for each scope, outermost last. */
  scopes: unknown[][] = [];
  /** The outcome that the resumed frame is waiting for. */
  mode: Mode = "next";
  value: unknown = undefined;
  /**
   * Set once a marked generator function has been defined. Given a marked generator, it returns a wrapper that resumes
   * it on the chain. Given any other generator, it returns undefined.
   */
  declare steer?: (generator: Generator) => Generator | undefined;
  /** Set by code that is compiled for development. Gives the call that has held the thread longest since a time. */
  declare suspect?: (since: number) => Suspect | undefined;

  /** Called when the budget is spent. Returns whether to suspend. */
  tick(): boolean {
    if (!this.driver?.tick()) return false;
    this.signal = UNWINDING;
    return true;
  }

  /** Called with a call's result while `signal` is set. Returns whether the caller must suspend. */
  unwinds(result: unknown): boolean {
    const { onResult } = this;
    this.onResult = undefined;
    onResult?.(result);
    this.signal &= UNWINDING;
    return this.signal === UNWINDING;
  }

  /** Runs a generator as a frame. It yields only to suspend. */
  run(generator: Generator, mode: Mode = "next", value?: unknown): unknown {
    const step = generator[mode](value);
    if (!step.done) this.unwound.push({ resume: (nextMode, nextValue) => this.run(generator, nextMode, nextValue) });
    return step.value;
  }
}

/**
 * One for each thread, even with two copies of the package, so that either's scheduler can preempt the other's code.
 */
export const machine: Machine = /* @__PURE__ */ (() => perThread("machine.1", () => new Machine())())();

/**
 * Call on catching an error. A stack overflow can strike between setting `callee` and entering that function, or while
 * frames are being saved. This drops the half-made call or suspension, so that the error propagates as usual.
 */
export function recover(): void {
  machine.callee = null;
  machine.signal = RUNNING;
  machine.unwound.length = 0;
  machine.scopes = [];
}

/** Whether a value can be awaited. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** Whether a value is a generator object. */
export function isGenerator(value: unknown): value is Generator {
  return typeof value === "object" && (value as Generator | null)?.[Symbol.toStringTag] === "Generator";
}

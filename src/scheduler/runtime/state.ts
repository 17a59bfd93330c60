// What all parts of the runtime share, beside the machine.
import { isJavaScriptCore } from "../../core/platform.ts";
import { perThread } from "../../core/thread.ts";
import { Machine, type Mode, machine, recover } from "../machine.ts";

/** Any function. */
export type Callback = (this: unknown, ...args: unknown[]) => unknown;

/** What a compiled function holds while it runs: the thread's machine if it was called on the chain, or else `off`. */
export type Chain = Machine;

/** A budget that is as good as endless, and still a small integer to every engine. */
export const UNLIMITED = 1e9;

function createOff(): Machine {
  const idle = new Machine();
  idle.driver = {
    tick() {
      idle.budget = UNLIMITED;
      return false;
    },
    spawn: () => Promise.resolve(),
  };
  return idle;
}

/**
 * The machine of a function that was called off the chain. It never asks to suspend, and nobody reads its `callee`. So
 * compiled code runs the same statements on and off the chain, without testing which it is.
 */
export const off: Chain = /* @__PURE__ */ createOff();

interface Shared {
  /** What an aborted frame throws to get out. Compiled `catch` blocks let it pass. */
  readonly abort: object;
  /** In the machine's `callee`, this stands for a `new` of `constructing`. */
  readonly construction: object;
  constructing: unknown;
  /** The prototypes of the objects that compiled generator functions make. */
  readonly generators: WeakSet<object>;
  /** Set just before a marked generator is resumed on the chain. Its body reads and clears this in `rejoin`. */
  driven: boolean;
}

/** One for each thread, like the machine. */
export const shared: Shared = /* @__PURE__ */ (() =>
  perThread<Shared>("runtime.2", () => ({
    abort: {},
    construction: {},
    constructing: undefined,
    generators: new WeakSet(),
    driven: false,
  }))())();

/** `invoke(fn, receiver, ...args)`. It does not read `fn.call`, which may be a proxy's or the function's own. */
export const invoke: (fn: unknown, receiver: unknown, ...args: unknown[]) => unknown = /* @__PURE__ */ (() => {
  // V8 optimises a bound `call` away, and leaves it out of stack traces. In JavaScriptCore, `Reflect.apply` is three
  // times as fast.
  if (isJavaScriptCore) return (fn, receiver, ...args) => Reflect.apply(fn as Callback, receiver, args);
  const { call } = Function.prototype;
  return call.bind(call) as Callback;
})();

/** Leaves the outcome that a suspended function is waiting for where `take` finds it. */
export function deliver(mode: Mode, value: unknown): void {
  machine.mode = mode;
  machine.value = value;
}

/** Returns or throws an outcome. */
export function settle(mode: Mode, value: unknown): unknown {
  if (mode === "next") return value;
  throw mode === "throw" ? value : shared.abort;
}

/**
 * Returns or throws the outcome that a resumed function waited for. `point` is the number of the preemption point at
 * which it suspended.
 *
 * An error must be thrown inside the innermost `try` around that point, so each `try` block calls this as it is entered
 * again. `innerTries` has two numbers for each `try` further in: the last point before it, and the last point in it. If
 * `point` is in such a range, this throws nothing, and leaves the error for that block's own call.
 */
export function take(point = 0, innerTries?: number[]): unknown {
  const { mode, value } = machine;
  for (let i = 0; mode !== "next" && innerTries && i < innerTries.length; i += 2) {
    if (point > innerTries[i] && point <= innerTries[i + 1]) return undefined;
  }
  deliver("next", undefined);
  return settle(mode, value);
}

/** Starts a `finally` block, or whatever else runs because of an error. Returns the error. */
export function failed(chain: Chain, error?: unknown): unknown {
  if (chain === machine) recover();
  return error;
}

/** Starts a `catch` block. Returns the error, unless it is an abort. */
export function caught(chain: Chain, error: unknown): unknown {
  if (failed(chain, error) === shared.abort) throw error;
  return error;
}

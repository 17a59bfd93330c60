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

/** A machine that never signals, and whose `callee` nobody reads. So code off the chain needs no test for being so. */
export const off: Chain = /* @__PURE__ */ createOff();

interface Shared {
  /** What an aborted frame throws to get out. Compiled `catch` blocks let it pass. */
  readonly abort: object;
  /** In the machine's `callee`, this stands for a `new` of `constructing`. */
  readonly construction: object;
  constructing: unknown;
  /** The prototypes of the objects that compiled generator functions make. */
  readonly generators: WeakSet<object>;
  /** True from when compiled code resumes such an object on the chain until its body has seen that. */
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
  // V8 sees through a bound `call`, and shows no frame for it. JavaScriptCore is three times as quick without one.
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
 * Gives a resumed function the outcome that it waited for. An error must be thrown inside the innermost `try` around
 * the function's `point`. So `innerTries` has a pair of points for each `try` further in: the one before it, and its
 * last. If `point` is in one of those, the error is left for that `try` to take.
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

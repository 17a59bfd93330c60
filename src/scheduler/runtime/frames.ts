// How a function in direct style joins the chain, saves its variables, and gets them back.
import { type Frame, type Mode, machine } from "../machine.ts";
import { targetOf } from "./bound.ts";
import { type Callback, type Chain, deliver, off, settle, shared, take } from "./state.ts";

/** What entering a function takes from the budget. */
const ENTRY_COST = 4;

/** A suspended call of a function in direct style. It resumes by a new call, which takes `variables` back. */
class SavedFrame implements Frame {
  declare readonly fn: Callback;
  declare readonly receiver: unknown;
  declare readonly args: ArrayLike<unknown>;
  /** The point to resume at, a slot for the result of the call made there, and then the function's own variables. */
  declare readonly variables: unknown[];

  constructor(fn: Callback, receiver: unknown, args: ArrayLike<unknown>, variables: unknown[]) {
    this.fn = fn;
    this.receiver = receiver;
    this.args = args;
    this.variables = variables;
  }

  /** Tests `typeof` first: a callee may be a proxy of a function, whose trap `instanceof` would call. */
  static is(callee: unknown): callee is SavedFrame {
    return typeof callee === "object" && callee instanceof SavedFrame;
  }

  resume(mode: Mode, value: unknown): unknown {
    deliver(mode, value);
    machine.callee = this;
    return Reflect.apply(this.fn, this.receiver, this.args);
  }
}

/**
 * Starts a compiled function. Gives the machine if it was called on the chain, and `off` if not. Gives null if this
 * call resumes a saved frame: the function must then call `resume`.
 */
export function join(fn: unknown): Chain | null {
  const { callee } = machine;
  if (callee === null) return off;
  const called = callee === shared.construction ? shared.constructing : callee;
  if (called !== fn && targetOf(called) !== fn) return SavedFrame.is(callee) ? null : off;
  machine.callee = null;
  return machine;
}

/**
 * Like `join`, with a preemption point. It also gives null if the function must suspend at once. A caller that knows
 * the function passes its own chain as an extra argument, `pass`, which is cheaper than setting `callee`.
 */
export function enter(fn: unknown, pass?: unknown): Chain | null {
  const chain = pass === machine ? machine : join(fn);
  if (chain !== machine) return chain;
  chain.budget -= ENTRY_COST;
  return chain.budget <= 0 && chain.tick() ? null : chain;
}

/** Gives the variables of the frame that is being resumed. Undefined means: suspend at once. */
export function resume(...innerTries: number[]): unknown[] | undefined {
  const frame = machine.callee;
  if (!SavedFrame.is(frame)) return undefined;
  const { variables } = frame;
  machine.callee = null;
  variables[1] = take(variables[0] as number, innerTries);
  return variables;
}

/** Like `save`, for a function that reads its `arguments`, or has many variables. */
export function saveList(fn: Callback, receiver: unknown, args: ArrayLike<unknown>, variables: unknown[]): unknown {
  const frame = new SavedFrame(fn, receiver, args, variables);
  // The signal may have been set only to get an async callee's promise to `machine.onResult`. Then nothing is
  // suspending, so resume the function at once.
  if (!machine.unwinds(variables[1])) return frame.resume("next", variables[1]);
  machine.unwound.push(frame);
  return undefined;
}

/** Ends a function that is suspending. `variables` start with its point and the result of its last call. */
export function save(fn: Callback, receiver: unknown, ...variables: unknown[]): unknown {
  return saveList(fn, receiver, [], variables);
}

/**
 * Tells the machine which class a `new` is about to enter. The class does not go in `callee` itself: a function that
 * was compiled for version 1 would find itself there and might suspend, but cannot be resumed as a constructor.
 */
export function construct(chain: Chain, Class: unknown): unknown {
  chain.callee = shared.construction;
  if (chain === machine) shared.constructing = Class;
  return Class;
}

/**
 * Called after a `new` that signalled. A constructor suspends by returning early, so `made` is its unfinished `this`.
 * That is the result too, unless the constructor goes on to return an object. Returns whether the caller must suspend.
 */
export function constructed(made: unknown): boolean {
  if (!machine.unwinds(made)) return false;
  machine.unwound.push({ resume: (mode, value) => (Object(settle(mode, value)) === value ? value : made) });
  return true;
}

/**
 * Wraps the result of a derived class's constructor. The language throws if that is a primitive other than undefined. A
 * constructor that suspends is resumed by a plain call, without that check, so this adds a frame that makes it.
 */
export function derived(result: unknown): unknown {
  const check = (mode: Mode, value: unknown): unknown => {
    if (settle(mode, value) === undefined || Object(value) === value) return value;
    throw new TypeError("Derived constructors may only return object or undefined");
  };
  if (machine.signal) machine.unwound.push({ resume: check });
  return result;
}

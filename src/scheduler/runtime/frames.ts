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
  /** The point, a place for the outcome, and then the function's own. */
  declare readonly variables: unknown[];

  constructor(fn: Callback, receiver: unknown, args: ArrayLike<unknown>, variables: unknown[]) {
    this.fn = fn;
    this.receiver = receiver;
    this.args = args;
    this.variables = variables;
  }

  /** A callee may be a proxy, which `instanceof` would disturb. */
  static is(callee: unknown): callee is SavedFrame {
    return typeof callee === "object" && callee instanceof SavedFrame;
  }

  resume(mode: Mode, value: unknown): unknown {
    deliver(mode, value);
    machine.callee = this;
    return Reflect.apply(this.fn, this.receiver, this.args);
  }
}

/** Starts a compiled function, and gives its chain. Null tells it to call `resume`. */
export function join(fn: unknown): Chain | null {
  const { callee } = machine;
  if (callee === null) return off;
  const called = callee === shared.construction ? shared.constructing : callee;
  if (called !== fn && targetOf(called) !== fn) return SavedFrame.is(callee) ? null : off;
  machine.callee = null;
  return machine;
}

/**
 * The same, with a preemption point. A caller that knows the function gives its own chain as an extra argument, the
 * `pass`, which is cheaper than naming the callee.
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
  // It may have left only because an async callee wanted to see its own promise.
  if (!machine.unwinds(variables[1])) return frame.resume("next", variables[1]);
  machine.unwound.push(frame);
  return undefined;
}

/** Ends a function that is suspending. `variables` start with its point and the result of its last call. */
export function save(fn: Callback, receiver: unknown, ...variables: unknown[]): unknown {
  return saveList(fn, receiver, [], variables);
}

/** Names the callee of a `new`. It differs from a call's, since code of version 1 cannot be resumed as a constructor. */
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

/** Takes what a derived class's constructor returns. The engine checks that, but not once it has been resumed. */
export function derived(result: unknown): unknown {
  const check = (mode: Mode, value: unknown): unknown => {
    if (settle(mode, value) === undefined || Object(value) === value) return value;
    throw new TypeError("Derived constructors may only return object or undefined");
  };
  if (machine.signal) machine.unwound.push({ resume: check });
  return result;
}

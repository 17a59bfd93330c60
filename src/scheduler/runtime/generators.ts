/*
 * The chain through marked generators. A marked generator is still a generator when compiled, and suspends by an extra
 * `yield`, with the machine's signal set. An ordinary caller would take that for an item. So the body is on the chain
 * only when `drive` has resumed it.
 *
 * `drive` is never used with the method `return`. If a delegate suspended while it was being closed, the `yield*`
 * around it would forget the `return`, and the outer generator would carry on.
 */

import { soon } from "../../core/platform.ts";
import { type Frame, type Mode, machine, UNWINDING } from "../machine.ts";
import { Strand } from "../strand.ts";
import { atomically } from "./atomically.ts";
import { type Callback, type Chain, deliver, invoke, off, settle, shared } from "./state.ts";

/** The methods that resume generators, and async generators. */
export type Resumers = Record<Mode, Callback>;
export const syncMethods: Resumers = /* @__PURE__ */ (() => Object.getPrototypeOf(function* () {}).prototype)();
export const asyncMethods: Resumers = /* @__PURE__ */ (() => Object.getPrototypeOf(async function* () {}).prototype)();

/** For each suspended generator whose callees are being resumed, the stack of those callees. Outermost first. */
export const resumedStacks: Strand[] = [];

/**
 * The generator that was last found to be marked. Looking a prototype up takes longer than a step of most generators.
 */
let latest: unknown;

function forgetLatest(): void {
  latest = undefined;
}

/** Whether an object, which has a built-in generator method, was made by a compiled generator function. */
export function isMarked(generator: unknown): boolean {
  if (typeof generator !== "object" || !generator) return false;
  if (generator === latest) return true;
  if (!shared.generators.has(Object.getPrototypeOf(generator))) return false;
  if (!latest) soon(forgetLatest);
  latest = generator;
  return true;
}

/** Notes a compiled generator function, as it is defined. */
export function mark(fn: Callback): Callback {
  machine.steer = steer;
  if (Object(fn?.prototype) === fn?.prototype) shared.generators.add(fn.prototype);
  return fn;
}

/** Gives a generator's body its chain as it goes on. `chain` is what it had, if it has not yielded since. */
export function rejoin(chain?: Chain | 0): Chain {
  if (!shared.driven) return chain || off;
  shared.driven = false;
  return machine;
}

/**
 * Called as a generator's body ends. If an outer generator is in a `yield*` of this one, the outer one continues with
 * no call of `drive`. So this sets `driven` for it, if the ending body was on the chain.
 */
export function leave(chain: Chain | 0): void {
  if (chain === machine) shared.driven = true;
}

/** Resumes a marked generator or async generator on the chain. `method` is one of the built-in ones. */
export function drive(method: Callback, generator: unknown, input: unknown): unknown {
  shared.driven = true;
  try {
    const step = invoke(method, generator, input);
    if (machine.signal) Pause.keep(generator, step);
    return step;
  } finally {
    shared.driven = false;
  }
}

/**
 * The job's frame for a generator that was preempted between two of its own `yield`s. Other code may call the
 * generator's `next` before the job resumes. That call must finish the interrupted step, so the frames of the
 * generator's callees are kept here, and not in the job's stack. That code then gets the step's item, and the job gets
 * the next one.
 */
class Pause implements Frame {
  readonly stack: Strand = new Strand(undefined, []);
  generator: unknown;
  /** How the job is resuming it, while it does. */
  ownerMode: Mode | undefined;
  isTakenOver = false;
  /** What the job was resumed with, or what other code sent. */
  input: unknown;

  /** Makes a frame of what a generator has yielded to suspend. An async one gives a promise, and has its own frame. */
  static keep(generator: unknown, step: unknown): void {
    if (step instanceof Promise) return;
    const pause = (step as IteratorResult<Pause>).value;
    pause.generator = generator;
    machine.unwound.push(pause);
  }

  resume(mode: Mode, value: unknown): unknown {
    if (this.isTakenOver) settle(mode, value);
    else {
      this.ownerMode = mode;
      this.input = value;
    }
    return drive(syncMethods.next, this.generator, this.input);
  }

  /** Runs the callees. Returns whether they have all ended. */
  advance(): boolean {
    resumedStacks.push(this.stack);
    try {
      return !this.stack.frames?.length || this.stack.advance();
    } finally {
      resumedStacks.pop();
    }
  }

  /** Runs the callees to their end, for code that cannot be suspended. */
  takeOver(): void {
    this.isTakenOver = true;
    atomically(() => this.advance());
  }
}

/**
 * Suspends a generator's body, given the result of its last call. Gives its chain, and leaves the outcome for `take`.
 */
export function* pause(result: unknown): Generator<unknown, Chain> {
  if (!machine.unwinds(result)) {
    deliver("next", result);
    return machine;
  }
  const paused = new Pause();
  const { stack } = paused;
  let isAborted = false;
  let isOver = false;
  stack.suspend();
  try {
    while (!isOver) {
      machine.signal = UNWINDING;
      paused.input = yield paused;
      const mode = paused.ownerMode;
      paused.ownerMode = undefined;
      shared.driven = false;
      if (mode === "throw") Object.assign(stack, { mode, value: paused.input });
      if (mode === "return") stack.doom();
      isAborted ||= mode === "return";
      if (!mode) paused.takeOver();
      isOver = paused.advance();
    }
  } finally {
    // Other code has called the generator's `throw` or `return`.
    if (!isOver) {
      shared.driven = false;
      stack.doom();
      paused.takeOver();
    }
  }
  deliver(isAborted ? "return" : stack.mode, stack.value);
  return paused.isTakenOver ? off : machine;
}

/**
 * Wraps a marked generator that is a job's function, so that a coroutine resumes it on the chain. If it is preempted in
 * a step, its `Pause` frame finishes that step. So the next call only passes that outcome on, and does not resume it.
 */
function steer(generator: Generator): Generator | undefined {
  if (generator.next !== syncMethods.next || !isMarked(generator)) return undefined;
  let isSuspended = false;
  const by = (mode: Mode) => (input: unknown) => {
    const step = isSuspended ? settle(mode, input) : drive(syncMethods[mode], generator, input);
    isSuspended = !!machine.signal;
    return step;
  };
  const close = (): unknown => {
    isSuspended = false;
    return generator.return(undefined);
  };
  return { next: by("next"), throw: by("throw"), return: close } as unknown as Generator;
}

/**
 * Wraps a method of an unmarked iterator for `yield*`, and clears `driven` while it runs. Otherwise a marked generator
 * that the unmarked code resumes would see the flag, and wrongly take itself to be on the chain.
 */
function hidden(iterator: object, method: unknown): unknown {
  if (typeof method !== "function") return method;
  return (...args: unknown[]) => {
    const { driven } = shared;
    shared.driven = false;
    try {
      return Reflect.apply(method, iterator, args);
    } finally {
      shared.driven = driven;
    }
  };
}

/** What a marked generator delegates to in place of an iterator that is not marked. `key` says whether it is async. */
export function guard(key: symbol, iterator: Iterator<unknown>, next: unknown): object {
  const guarded = {
    next: hidden(iterator, next),
    get throw() {
      return hidden(iterator, iterator.throw);
    },
    get return() {
      return hidden(iterator, iterator.return);
    },
  };
  return { [key]: () => guarded };
}

/** Calls an iterable's `method`, and checks what it gives. */
export function open(iterable: unknown, method: unknown): Iterator<unknown> {
  if (typeof method !== "function") throw new TypeError(`A value of type ${typeof iterable} is not iterable`);
  const iterator = invoke(method, iterable);
  if (Object(iterator) !== iterator) throw new TypeError(`The iterator ${String(iterator)} is not an object`);
  return iterator as Iterator<unknown>;
}

/**
 * Gives the operand of a marked generator's `yield*`. Another marked generator needs no wrapper, since the language's
 * `yield*` passes its suspending `yield`s through. Any other iterator is wrapped by `guard`.
 */
export function delegate(chain: Chain, iterable: Iterable<unknown>): object {
  const iterator = open(iterable, iterable[Symbol.iterator]);
  const { next } = iterator;
  const operand = next === syncMethods.next && isMarked(iterator) ? iterator : guard(Symbol.iterator, iterator, next);
  shared.driven = chain === machine;
  return operand;
}

/**
 * Stand-ins for the methods that resume a generator. A class's methods are strict in any bundle, and so get `this` as
 * it was passed.
 */
class Resuming {
  static by(method: Callback, generator: unknown, input: unknown): unknown {
    const isChained = isMarked(generator);
    machine.callee = isChained ? null : method;
    return isChained ? drive(method, generator, input) : invoke(method, generator, input);
  }

  next(input: unknown): unknown {
    return Resuming.by(syncMethods.next, this, input);
  }

  throw(error: unknown): unknown {
    return Resuming.by(syncMethods.throw, this, error);
  }

  nextAsync(input: unknown): unknown {
    return Resuming.by(asyncMethods.next, this, input);
  }

  throwAsync(error: unknown): unknown {
    return Resuming.by(asyncMethods.throw, this, error);
  }
}

/** Gives the stand-in for a built-in method that resumes a generator, and any other method as it is. */
export function swapResumer(chain: Chain, method: unknown): unknown {
  const { prototype } = Resuming;
  if (chain !== machine) return method;
  if (method === syncMethods.next) return prototype.next;
  if (method === syncMethods.throw) return prototype.throw;
  if (method === asyncMethods.next) return prototype.nextAsync;
  return method === asyncMethods.throw ? prototype.throwAsync : method;
}

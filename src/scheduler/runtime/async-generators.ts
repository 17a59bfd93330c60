/*
 * A marked async generator has its body in a plain generator, which yields requests: to await, to yield an item, or to
 * delegate. The async generator around it carries them out. When it is resumed on the chain, the job runs the body up to
 * its next item instead, and the async generator only waits for that.
 */

import { type Mode, machine, recover } from "../machine.ts";
import { Body } from "./bodies.ts";
import { asyncMethods, drive, guard, isMarked, open, rejoin } from "./generators.ts";
import { type Chain, invoke, off, take } from "./state.ts";

type Step = IteratorResult<unknown>;

/** What the async generator is to do. Compiled code has these numbers in it. */
const AWAIT = 0;
const YIELD = 1;
const DELEGATE = 2;
const RETURN_VALUE = 3;
const RETURN = 4;

class Request {
  declare readonly kind: number;
  declare readonly value: unknown;

  constructor(kind: number, value: unknown) {
    this.kind = kind;
    this.value = value;
  }
}

/** The request that was made last. A body yields or returns it at once, and no awaited value can be the same. */
let latest: Request | undefined;

function request(kind: number, value: unknown): Request {
  latest = new Request(kind, value);
  return latest;
}

const isRequest = ({ value }: Step): boolean => !!latest && value === latest;

/** What a body yields for `yield value`. */
export const item = (value: unknown): unknown => request(YIELD, value);

/** What a body returns for `return value`. */
export const final = (value: unknown): unknown => request(RETURN_VALUE, value);

/** What a body is returned with when its async generator is. */
const CLOSING = {};

/** One run of an async generator's body. */
export class Steps {
  kind: number = AWAIT;
  value: unknown;
  readonly #body: Body;
  /** Sets the variable that the body keeps its chain in. */
  setChain: ((chain: Chain) => void) | undefined;
  chain: Chain = off;
  /** Whether the request that is being awaited is the job's promise of the next one. */
  #isWithJob = false;
  /** Whether a request has been taken, and not answered. */
  #isOpen = false;

  constructor(generator: Generator) {
    this.#body = new Body(generator);
  }

  /** Gives the kind of the request in `value`. */
  ask(): number {
    this.#isOpen = this.kind === YIELD || this.kind === DELEGATE;
    return this.kind;
  }

  next(value?: unknown): void {
    const wasWithJob = this.#isWithJob;
    this.#isWithJob = false;
    if (wasWithJob) this.#take(value as Request);
    else this.#resume("next", value);
  }

  throw(error: unknown): void {
    this.#isWithJob = false;
    this.#resume("throw", error);
  }

  /** Called in a `finally`. If the async generator is being returned, so is the body, and this gives true. */
  closes(): boolean {
    if (!this.#isOpen) return false;
    this.#resume("return", CLOSING);
    return true;
  }

  /** Whether the body has let itself be returned, and has not put a `return` or `break` of its own in the way. */
  get isClosed(): boolean {
    return this.value === CLOSING;
  }

  #resume(mode: Mode, value: unknown): void {
    const chain = rejoin();
    this.#isOpen = false;
    this.chain = chain;
    this.setChain?.(chain);
    let step: Step;
    try {
      step = this.#body.step(mode, value);
    } catch (error) {
      if (chain === machine) recover();
      throw error;
    }
    if (chain === machine && machine.driver && !step.done && !isRequest(step)) {
      this.#isWithJob = true;
      this.kind = AWAIT;
      this.value = machine.driver.spawn(untilRequest(this.#body.replay(step)));
    } else this.#take(requestOf(step));
  }

  #take({ kind, value }: Request): void {
    this.kind = kind;
    this.value = value;
  }
}

function requestOf(step: Step): Request {
  const made = isRequest(step) ? (latest as Request) : new Request(step.done ? RETURN : AWAIT, step.value);
  latest = undefined;
  return made;
}

/** A body as a generator that ends with the body's next request. */
function untilRequest(body: Generator): Generator {
  const by = (mode: Mode) => (input: unknown) => {
    const step = body[mode](input);
    return step.done || isRequest(step) ? { done: true, value: requestOf(step) } : step;
  };
  return { next: by("next"), throw: by("throw"), return: by("return") } as Generator;
}

let starting: Steps | undefined;

/** Starts an async generator's body. */
export function steps(generator: Generator): Steps {
  const started = new Steps(generator);
  starting = started;
  started.next();
  return started;
}

/** Called by a body as it starts, with a function that sets its chain. Gives the first. */
export function followChain(setChain: (chain: Chain) => void): Chain {
  const started = starting as Steps;
  starting = undefined;
  started.setChain = setChain;
  return started.chain;
}

/** What a body delegates to for `yield* iterable`. The language's own would resume a marked one off the chain. */
export function* delegateAsync(
  getChain: () => Chain,
  iterable: AsyncIterable<unknown> & Iterable<unknown>,
): Generator<unknown, unknown> {
  const method = iterable[Symbol.asyncIterator];
  const isAsync = method !== undefined && method !== null;
  const iterator = open(iterable, isAsync ? method : iterable[Symbol.iterator]);
  const { next } = iterator;
  if (getChain() !== machine || next !== asyncMethods.next || !isMarked(iterator)) {
    return yield request(DELEGATE, guard(isAsync ? Symbol.asyncIterator : Symbol.iterator, iterator, next));
  }
  let [mode, input]: [Mode, unknown] = ["next", undefined];
  let isOpen = false;
  try {
    for (;;) {
      const promise = (getChain() === machine ? drive : invoke)(asyncMethods[mode], iterator, input);
      const { done, value } = (yield machine.signal ? take((yield promise) as undefined) : promise) as Step;
      if (done) return value;
      isOpen = true;
      try {
        [mode, input] = ["next", yield item(value)];
      } catch (error) {
        [mode, input] = ["throw", error];
      }
      isOpen = false;
    }
  } finally {
    if (isOpen) yield invoke(asyncMethods.return, iterator);
  }
}

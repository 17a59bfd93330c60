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

/** Never reaches the async generator: the body is to be returned once more. */
const RETURN_AGAIN = 5;

class Request {
  readonly #kind: number;
  declare readonly value: unknown;

  constructor(kind: number, value: unknown) {
    this.#kind = kind;
    this.value = value;
  }

  get kind(): number {
    return this.#kind;
  }

  /** What a step asks for. What a body awaits may be a proxy, which `instanceof` would disturb. */
  static of({ done, value }: Step): Request {
    return typeof value === "object" && value && #kind in value ? value : new Request(done ? RETURN : AWAIT, value);
  }
}

/** What a body yields for `yield value`. */
export const item = (value: unknown): unknown => new Request(YIELD, value);

/** What a body returns for `return value`. */
export const final = (value: unknown): unknown => new Request(RETURN_VALUE, value);

/** What a body is returned with when its async generator is. */
const CLOSING = {};

class RequestingBody extends Body {
  // V8's default constructor spreads its arguments by the array iterator.
  constructor(generator: Generator) {
    super(generator);
  }

  override step(mode: Mode, value: unknown): Step {
    const step = super.step(mode, value);
    const request = machine.signal ? undefined : Request.of(step);
    return request?.kind === RETURN_AGAIN ? this.step("return", request.value) : step;
  }
}

/** Whether a body has stopped only to await, or to suspend. */
function isUnderWay(step: Step): boolean {
  return !!machine.signal || Request.of(step).kind === AWAIT;
}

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
    this.#body = new RequestingBody(generator);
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
    if (chain === machine && machine.driver && isUnderWay(step)) {
      this.#isWithJob = true;
      this.kind = AWAIT;
      this.value = machine.driver.spawn(untilRequest(this.#body.replay(step)));
    } else this.#take(Request.of(step));
  }

  #take({ kind, value }: Request): void {
    this.kind = kind;
    this.value = value;
  }
}

/** A body as a generator that ends with the body's next request. */
function untilRequest(body: Generator): Generator {
  const by = (mode: Mode) => (input: unknown) => {
    const step = body[mode](input);
    return isUnderWay(step) ? step : { done: true, value: Request.of(step) };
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
    return yield new Request(DELEGATE, guard(isAsync ? Symbol.asyncIterator : Symbol.iterator, iterator, next));
  }
  let mode: Mode = "next";
  let input: unknown;
  let isReturning = true;
  try {
    for (;;) {
      const promise: unknown = (getChain() === machine ? drive : invoke)(asyncMethods[mode], iterator, input);
      const { done, value } = (yield machine.signal ? take((yield promise) as undefined) : promise) as Step;
      isReturning = !done;
      if (done) return value;
      try {
        input = yield item(value);
        mode = "next";
      } catch (error) {
        input = error;
        mode = "throw";
      }
    }
  } catch (error) {
    isReturning = false;
    // After an error of its own it has ended already. This is for an abort.
    yield invoke(asyncMethods.return, iterator);
    throw error;
  } finally {
    if (isReturning) {
      const { value } = (yield invoke(asyncMethods.return, iterator, CLOSING)) as Step;
      // The body's `yield*` has forgotten that it is being returned, since this has yielded meanwhile.
      yield new Request(RETURN_AGAIN, value === CLOSING ? value : final(value));
    }
  }
}

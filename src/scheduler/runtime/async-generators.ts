/*
 * A marked async generator has its body in a plain generator, which yields requests: to await, to yield an item, or to
 * delegate. The async generator around it carries them out. When it is resumed on the chain, the job runs the body up
 * to its next item instead, and the async generator only waits for that.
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

/** Asks `RequestingBody` to call the body's `return` again. The async generator never sees this request. */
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

  /** The request in a step. It tests for `#kind`, since `instanceof` would call the trap of an awaited proxy. */
  static of({ done, value }: Step): Request {
    return typeof value === "object" && value && #kind in value ? value : new Request(done ? RETURN : AWAIT, value);
  }
}

/** What a body yields for `yield value`. */
export const item = (value: unknown): unknown => new Request(YIELD, value);

/** What a body returns for `return value`. */
export const final = (value: unknown): unknown => new Request(RETURN_VALUE, value);

/** The argument of the body's `return`, when the async generator's own `return` has been called. */
const CLOSING = {};

class RequestingBody extends Body {
  // Written out, since V8's default constructor spreads its arguments by the array iterator, which a program can
  // replace.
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
  /** Whether the job is running the body, and the async generator is awaiting a promise of the body's next request. */
  #isWithJob = false;
  /** Whether the async generator has taken a request to yield or delegate, and has not resumed the body since. */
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

  /**
   * Called in the async generator's `finally`. A request that is still open there means that a consumer has called
   * `return` at that `yield`. This then calls the body's `return` too, and gives true.
   */
  closes(): boolean {
    if (!this.#isOpen) return false;
    this.#resume("return", CLOSING);
    return true;
  }

  /** Whether the body ended by that `return`. A `return` or `break` in one of its `finally` blocks overrides it. */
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

/** Called by a body as it starts, with a function that sets its chain variable. Gives the chain that it starts with. */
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
    // If the job was aborted, the inner generator is still open, so close it. If it threw the error itself, it has
    // ended, and this does nothing.
    yield invoke(asyncMethods.return, iterator);
    throw error;
  } finally {
    if (isReturning) {
      const { value } = (yield invoke(asyncMethods.return, iterator, CLOSING)) as Step;
      // The body is being closed, but this `finally` has yielded, so the body's `yield*` would carry on as if `return`
      // had never been called. Ask for it to be called again.
      yield new Request(RETURN_AGAIN, value === CLOSING ? value : final(value));
    }
  }
}

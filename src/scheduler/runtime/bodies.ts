// Runs the functions whose body has moved into a generator: async ones, and those that direct style cannot take apart.
import { type Mode, machine, recover } from "../machine.ts";
import { type Chain, deliver } from "./state.ts";

type Step = IteratorResult<unknown>;

/**
 * Such a body, as the machine and the scheduler expect a generator to be. It yields to await, or with the signal set to
 * suspend. After a suspension it takes its outcome from the machine, since its `yield` may be outside its `try` blocks.
 */
export class Body {
  readonly #generator: Generator;
  /** A step that has been made, and is still to be given out. */
  #made: Step | undefined;
  #isSuspended = false;

  constructor(generator: Generator) {
    this.#generator = generator;
  }

  /** Keeps a step for the next call, of any method, to give again. */
  replay(step: Step): Generator {
    this.#made = step;
    return this as unknown as Generator;
  }

  next(value?: unknown): Step {
    return this.step("next", value);
  }

  throw(error: unknown): Step {
    return this.step("throw", error);
  }

  return(value: unknown): Step {
    return this.step("return", value);
  }

  step(mode: Mode, value: unknown): Step {
    const made = this.#made;
    this.#made = undefined;
    if (made) return made;
    if (!this.#isSuspended) return this.follow(this.#generator[mode](value));
    this.#isSuspended = false;
    deliver(mode, value);
    return this.follow(this.#generator.next());
  }

  /** Takes a step that the generator has made. It may have yielded only because an async callee wanted its own promise. */
  follow(first: Step): Step {
    let step = first;
    while (!step.done && machine.signal && !machine.unwinds(step.value)) {
      deliver("next", step.value);
      step = this.#generator.next();
    }
    this.#isSuspended = !step.done && !!machine.signal;
    return step;
  }
}

/**
 * The generator function that holds each compiled function's body. Making one takes as long as a hundred calls, so it is
 * made at the first call, and kept.
 */
const bodies: WeakMap<object, unknown> = /* @__PURE__ */ new WeakMap();

export function bodyOf(fn: object): unknown {
  return bodies.get(fn);
}

export function keepBody(fn: object, body: unknown): unknown {
  bodies.set(fn, body);
  return body;
}

let latestChain: Chain | undefined;

/** Gives a body its chain, as it starts. */
export function startedChain(): Chain | undefined {
  return latestChain;
}

/** Runs the body of a function that is not async. */
export function run(chain: Chain, generator: Generator): unknown {
  latestChain = chain;
  const step = generator.next();
  if (step.done) return step.value;
  const body = new Body(generator);
  const next = body.follow(step);
  if (next.done) return next.value;
  // What it has yielded is not returned: a `new` would take that for its object.
  machine.run(body.replay(next));
  return undefined;
}

/**
 * Starts the body of an async function. Off the chain, the function goes on to await for it, so that every microtask
 * comes when it would have. On the chain the job does, and the function has only to return the promise that it is given.
 */
export function start(chain: Chain, generator: Generator): Step {
  latestChain = chain;
  if (chain !== machine || !machine.driver) return generator.next();
  const body = new Body(generator);
  let step: Step;
  try {
    step = body.next();
  } catch (error) {
    recover();
    throw error;
  }
  return step.done ? step : { done: true, value: machine.driver.spawn(body.replay(step)) };
}

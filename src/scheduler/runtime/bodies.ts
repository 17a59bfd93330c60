// Runs the functions whose body has moved into a generator: async ones, and those that direct style cannot take apart.
import { type Mode, machine, recover } from "../machine.ts";
import { type Chain, deliver } from "./state.ts";

type Step = IteratorResult<unknown>;

/**
 * Wraps the generator that holds a function's body, so that the machine and the scheduler can drive it like any other.
 * The body yields to await, or with the signal set to suspend. After a suspension the outcome is left in the machine
 * for `take`, and is not thrown in: the `yield` of a loop in direct style lies outside the loop's own `try` blocks.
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

  /**
   * Takes a step that the generator has made. If the signal was set only to get an async callee's promise to
   * `machine.onResult`, nothing is suspending, so this resumes the generator at once.
   */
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
 * The generator function that holds each compiled function's body. Making one takes as long as a hundred calls, so it
 * is made at the first call, and kept.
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
  // The body has suspended. Return undefined and not the yielded value, which a `new` would take for the new object.
  machine.run(body.replay(next));
  return undefined;
}

/**
 * Starts the body of an async function. Off the chain, this gives the body's first step, and the async function awaits
 * each value that the body yields, so microtasks keep their order. On the chain, the job runs the rest of the body, and
 * this gives a final step, whose promise the function returns.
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

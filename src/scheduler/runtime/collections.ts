// Stand-ins for what walks an iterable or a collection: spreading, `Array.from`, and `forEach` of a map or a set.
import { type Mode, machine } from "../machine.ts";
import { type List, lengthOf } from "./arrays.ts";
import { CallbackLoop, interrupts } from "./callbacks.ts";
import { isMarked, open, syncMethods } from "./generators.ts";
import { abandon, Cursor } from "./iteration.ts";
import { type Callback, type Chain, invoke } from "./state.ts";

type Source = List & Iterable<unknown>;

/** One call of `Array.from`. */
export class Collecting extends CallbackLoop {
  readonly #source: Source;
  readonly #callback: Callback | undefined;
  readonly #receiver: unknown;
  readonly #cursor: Cursor | null;
  readonly #length: number;
  readonly #results: unknown[] = [];
  /** Whether it is the iterator that has suspended, and not the callback. */
  #isInIterator = false;

  /** `method` is what the source has for `Symbol.iterator`. */
  constructor(source: Source, method: unknown, callback?: Callback, receiver?: unknown) {
    super();
    this.#source = source;
    this.#callback = callback;
    this.#receiver = receiver;
    this.#cursor = method === undefined || method === null ? null : new Cursor(open(source, method));
    this.#length = this.#cursor ? Infinity : lengthOf(source);
    if (this.#length >= 2 ** 32 && !this.#cursor) throw new RangeError("Invalid array length");
  }

  override resume(mode: Mode, value: unknown): unknown {
    if (mode !== "next") this.#cursor?.abandon();
    return super.resume(mode, value);
  }

  protected proceed(result: unknown): unknown {
    if (!this.#isInIterator) this.#results.push(result);
    return this.run();
  }

  run(): unknown {
    const [cursor, callback, results] = [this.#cursor, this.#callback, this.#results];
    try {
      for (let i = results.length; i < this.#length; i++) {
        this.#isInIterator = true;
        if (cursor?.advance(machine).done) return machine.signal ? this.suspend(undefined) : results;
        this.#isInIterator = false;
        let item = cursor ? cursor.value : this.#source[i];
        if (callback) {
          machine.callee = callback;
          item = invoke(callback, this.#receiver, item, i);
        }
        if (interrupts(machine, item)) return this.suspend(item);
        results.push(item);
      }
    } catch (error) {
      throw abandon(machine, cursor, error);
    }
    return results;
  }
}

const iteratorOf = (value: Iterable<unknown>): unknown => value[Symbol.iterator];

/** The methods for `Symbol.iterator` that run no marked code, unless they are a marked generator's. */
const builtInMethods: Set<unknown> = /* @__PURE__ */ (() =>
  new Set([[], "", new Map(), new Set(), new Uint8Array(), syncMethods as unknown as Generator].map(iteratorOf)))();

/** Collects an iterable whose iterator may be marked, on the chain. Gives undefined for any other value. */
export function collectMarked(source: Source): unknown {
  if (Array.isArray(source) || Object(source) !== source) return undefined;
  const method = iteratorOf(source);
  const mayBeMarked = builtInMethods.has(method)
    ? method === iteratorOf(syncMethods as unknown as Generator) && isMarked(source)
    : typeof method === "function";
  return mayBeMarked ? new Collecting(source, method).run() : undefined;
}

/** Gives what to spread in the place of `source`. */
export function spread(chain: Chain, source: Source): unknown {
  return (chain === machine && collectMarked(source)) || source;
}

/** One call of a map's or a set's `forEach`. */
export class Visiting extends CallbackLoop {
  readonly #collection: unknown;
  readonly #callback: Callback;
  readonly #receiver: unknown;
  readonly #values: Iterator<unknown>;
  /** For a map. Two iterators go through the same entries, and make no pairs. */
  readonly #keys: Iterator<unknown> | undefined;

  constructor(Class: MapConstructor | SetConstructor, collection: unknown, callback: Callback, receiver: unknown) {
    super();
    this.#collection = collection;
    this.#callback = callback;
    this.#receiver = receiver;
    this.#values = invoke(Class.prototype.values, collection) as Iterator<unknown>;
    this.#keys = Class === Map ? (invoke(Map.prototype.keys, collection) as Iterator<unknown>) : undefined;
  }

  protected proceed(): unknown {
    return this.run();
  }

  run(): undefined {
    const [values, keys, callback] = [this.#values, this.#keys, this.#callback];
    for (let step = values.next(); !step.done; step = values.next()) {
      const key = keys ? keys.next().value : step.value;
      machine.callee = callback;
      const result = invoke(callback, this.#receiver, step.value, key, this.#collection);
      if (interrupts(machine, result)) return this.suspend(result);
    }
    return undefined;
  }
}

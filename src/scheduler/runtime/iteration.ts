import { type Frame, type Mode, machine } from "../machine.ts";
import { asyncMethods, drive, isMarked, open, syncMethods } from "./generators.ts";
import { type Callback, type Chain, failed, invoke, settle } from "./state.ts";

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

function asResult<Result>(result: Result): Result {
  if (typeof result === "object" ? result : typeof result === "function") return result;
  throw new TypeError(`Iterator result ${String(result)} is not an object`);
}

/** The `next` methods of the built-in iterators, which run no code and have nothing to close. */
const builtInNexts: unknown[] = /* @__PURE__ */ (() =>
  [new Map(), new Set(), "", []].map((iterable: Iterable<unknown>) => iterable[Symbol.iterator]().next))();

/**
 * The state of a loop over an iterator, which a frame can keep. It follows the language's protocol step for step. While
 * `next` is suspended, the cursor is a frame itself, and keeps the result for the loop's next `advance`.
 */
export class Cursor implements Frame {
  value: unknown = undefined;
  /** Whether leaving the loop must close the iterator: not once it has ended or thrown. */
  open = false;
  /** Whether the loop must stop after `advance`: because it is over, or to suspend. */
  done = false;
  /** The iterator, if it is a built-in one, which the loop may call by itself. */
  readonly builtIn: AnyIterator | undefined;
  readonly #iterator: AnyIterator;
  readonly #next: unknown;
  readonly #isMarkedGenerator: boolean;
  /** Whether a step that was suspended has been made, and the loop has yet to see it. */
  #isAhead = false;

  constructor(iterator: AnyIterator) {
    const { next } = iterator;
    this.#iterator = iterator;
    this.#next = next;
    this.builtIn =
      builtInNexts.includes(next) && !Object.hasOwn(iterator, "next") && !("return" in iterator) ? iterator : undefined;
    this.#isMarkedGenerator = (next === syncMethods.next || next === asyncMethods.next) && isMarked(iterator);
  }

  next(): unknown {
    this.open = false;
    return invoke(this.#next, this.#iterator);
  }

  /** The same, as a call on the chain. */
  call(chain: Chain): unknown {
    this.open = false;
    if (this.#isMarkedGenerator && chain === machine) {
      // The job may be aborted after the generator has yielded, and before the loop has seen the item. The generator
      // must then be closed, so count it as open already. Closing one that has ended does nothing.
      this.open = true;
      return drive(this.#next as Callback, this.#iterator, undefined);
    }
    chain.callee = this.#next;
    return invoke(this.#next, this.#iterator);
  }

  /** Goes on to the next `value`. */
  advance(chain: Chain): this {
    if (this.#isAhead) this.#isAhead = false;
    else {
      const result = this.call(chain);
      const suspends = !!chain.signal && chain.unwinds(result);
      if (suspends) machine.unwound.push(this);
      this.done = suspends || this.ends(result as IteratorResult<unknown>);
    }
    return this;
  }

  resume(mode: Mode, result: unknown): void {
    this.done = this.ends(settle(mode, result) as IteratorResult<unknown>);
    this.#isAhead = true;
  }

  /** Takes what `next` gave, awaited if the loop is async. Returns whether the loop is over. */
  ends(result: IteratorResult<unknown>): boolean {
    this.open = false;
    if (asResult(result).done) return true;
    this.value = result.value;
    this.open = true;
    return false;
  }

  /** Calls the iterator's `return` if that is due, and gives its result in a list. */
  leave(): [unknown] | undefined {
    if (!this.open) return undefined;
    this.open = false;
    const method = this.#iterator.return;
    return method === undefined || method === null ? undefined : [Reflect.apply(method, this.#iterator, [])];
  }

  /** Checks what `return` gave. */
  left(result: unknown): void {
    asResult(result);
  }

  /** Closes the iterator of a loop that was left early. */
  close(): void {
    const result = this.leave();
    if (result) asResult(result[0]);
  }

  /** The same for a loop that threw, whose error wins. */
  abandon(): void {
    try {
      this.leave();
    } catch {}
  }
}

const arrayValues: unknown = /* @__PURE__ */ (() => Array.prototype.values)();
const typedValues: unknown = /* @__PURE__ */ (() => Uint8Array.prototype.values)();

const typedGetter = (key: PropertyKey): (() => unknown) =>
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), key)?.get as () => unknown;
const typedName = /* @__PURE__ */ (() => typedGetter(Symbol.toStringTag))();
const typedLength = /* @__PURE__ */ typedGetter("length");

/**
 * Whether a value is a typed array that tells its true `length`. An empty one may be detached, and so does not count.
 */
export function isPlainTypedArray(value: unknown): boolean {
  if (!typedName.call(value)) return false;
  const length = typedLength.call(value);
  return length !== 0 && length === (value as Uint8Array).length;
}

/** Starts a `for…of`. `method` is the iterable's for `Symbol.iterator`. Null says to read it by index. */
export function iterate(iterable: Iterable<unknown>, method: unknown): Cursor | null {
  return method === arrayValues && Array.isArray(iterable) ? null : cursorOf(iterable, method);
}

function cursorOf(iterable: unknown, method: unknown): Cursor | null {
  return method === typedValues && isPlainTypedArray(iterable) ? null : new Cursor(open(iterable, method));
}

/**
 * Called when a loop by index finds that its list has shrunk. If that is a typed array whose buffer was detached during
 * the loop, its iterator would have thrown, and so this throws the same error.
 */
export function recheck(list: Uint8Array | unknown[]): true {
  if (ArrayBuffer.isView(list) && list.length === 0) list.values();
  return true;
}

/** Ends a `for…of` that threw. Returns the error. */
export function abandon(chain: Chain, cursor: Cursor | null, error: unknown): unknown {
  failed(chain);
  cursor?.abandon();
  return error;
}

/** The keys that a `for…in` had yet to visit when it first suspended. */
class Keys {
  readonly #object: object;
  readonly #keys: string[] = [];
  #index = 0;

  constructor(object: object) {
    this.#object = Object(object);
  }

  add(key: string): void {
    this.#keys.push(key);
  }

  /** Gives the next one that has not been deleted meanwhile, or undefined. */
  next(): string | undefined {
    while (this.#index < this.#keys.length) {
      const key = this.#keys[this.#index++];
      if (Object.hasOwn(this.#object, key) || key in this.#object) return key;
    }
    return undefined;
  }
}

export function keysOf(object: object): Keys {
  return new Keys(object);
}

async function awaited(step: () => unknown): Promise<IteratorResult<unknown>> {
  const { done, value } = asResult(step()) as IteratorResult<unknown>;
  return { done, value: await value };
}

/** The cursor of a `for await` over an iterator that is not async. Its values are awaited, as the language does. */
class AwaitingCursor extends Cursor {
  readonly #inner: Cursor;

  constructor(inner: Cursor) {
    super({
      next: () => awaited(() => inner.next()),
      return() {
        inner.open = true;
        try {
          const result = inner.leave();
          return result ? awaited(() => result[0]) : Promise.resolve({ done: true, value: undefined });
        } catch (error) {
          return Promise.reject(error);
        }
      },
    });
    this.#inner = inner;
  }

  override call(chain: Chain): unknown {
    if (chain !== machine) return this.next();
    this.open = false;
    const result = this.#inner.call(chain);
    this.open = this.#inner.open;
    if (!chain.signal || !chain.unwinds(result)) return awaited(() => result);
    machine.unwound.push({
      resume(mode, value) {
        const step = settle(mode, value);
        return awaited(() => step);
      },
    });
    return undefined;
  }
}

/** Starts a `for await…of`. */
export function iterateAsync(iterable: AsyncIterable<unknown> & Iterable<unknown>): Cursor {
  const method = iterable[Symbol.asyncIterator];
  if (method !== undefined && method !== null) return new Cursor(open(iterable, method));
  return new AwaitingCursor(new Cursor(open(iterable, iterable[Symbol.iterator])));
}

// The array methods that take a callback, in a form that can suspend. They do what the language does, in its order.
import { machine } from "../machine.ts";
import { CallbackLoop, interrupts } from "./callbacks.ts";
import { type Callback, type Chain, invoke } from "./state.ts";

export type List = { length: number; [index: number]: unknown; constructor: unknown };
type ListClass = new (length: number) => List;

/** The methods, but for sorting. */
export const ARRAY_METHODS = [
  "forEach",
  "map",
  "filter",
  "flatMap",
  "some",
  "every",
  "find",
  "findIndex",
  "findLast",
  "findLastIndex",
  "reduce",
  "reduceRight",
] as const;
export type ArrayMethod = (typeof ARRAY_METHODS)[number];

/**
 * A method's loop that the compiler has written for one place in a program, where the engine can fit it to the
 * callback. It takes plain arrays only. With an `index` above 0, it goes on from there.
 */
export type SiteLoop = (
  chain: Chain,
  method: unknown,
  list: List,
  callback: Callback,
  result: unknown,
  index: number,
  length: number,
) => unknown;

export function lengthOf(list: List): number {
  return Math.min(Math.max(Math.trunc(list.length) || 0, 0), Number.MAX_SAFE_INTEGER);
}

export function intrinsicClass(list: List, typed: boolean): ListClass {
  return typed ? Reflect.get(globalThis, Reflect.get(Uint8Array.prototype, Symbol.toStringTag, list)) : Array;
}

function isArrayOfAnotherRealm(Class: unknown): boolean {
  const { toString: textOf } = Function.prototype;
  return typeof Class === "function" && Class !== Array && textOf.call(Class) === textOf.call(Array);
}

/** Makes the list that a method fills, of its input's species. `Given` is the input's `constructor`, if that counts. */
function createLike(list: List, typed: boolean, Given: unknown, length: number): List {
  let Class = !typed && isArrayOfAnotherRealm(Given) ? undefined : Given;
  if (Object(Class) === Class) Class = Reflect.get(Class as object, Symbol.species) ?? undefined;
  const made = new ((Class === undefined ? intrinsicClass(list, typed) : Class) as ListClass)(length);
  if (typed && !(ArrayBuffer.isView(made) && made.length >= length)) {
    throw new TypeError("A typed array's species must make a typed array that is long enough");
  }
  return made;
}

/** One call of such a method. */
export class ArrayPass extends CallbackLoop {
  declare readonly chain: Chain;
  declare readonly method: ArrayMethod;
  declare readonly list: List;
  declare readonly typed: boolean;
  declare readonly callback: Callback;
  /** The list's length when the method began. */
  declare readonly end: number;
  declare receiver: unknown;
  /** How many places have been visited before the one at hand, and that one's item. */
  declare step: number;
  declare item: unknown;
  /** What the method returns if it stops now. */
  declare result: unknown;
  /** How many items `result` has, if it is a list. For `reduce`, 0 until there is a sum. */
  declare count: number;
  /** Whether plain assignment can fill `result`. A list of another species may have setters, which must not run. */
  declare isPlain: boolean;
  /** The loop that has begun this call, and is to go on with it. */
  declare siteLoop: SiteLoop | undefined;

  constructor(chain: Chain, method: ArrayMethod, list: List, typed: boolean, callback: Callback, length: number) {
    super();
    this.chain = chain;
    this.method = method;
    this.list = list;
    this.typed = typed;
    this.callback = callback;
    this.end = length;
    this.receiver = this.item = this.result = this.siteLoop = undefined;
    this.step = this.count = 0;
    this.isPlain = true;
  }

  /** Runs the method. `rest` are its arguments after the callback. */
  start(rest: unknown[]): unknown {
    const { method, list, typed } = this;
    if (method === "reduce" || method === "reduceRight") {
      this.result = rest[0];
      this.count = rest.length;
    } else this.receiver = rest[0];
    if (method === "some" || method === "every") this.result = method === "every";
    else if (method === "findIndex" || method === "findLastIndex") this.result = -1;
    else if (method === "filter" && typed) this.result = [];
    else if (method === "map" || method === "filter" || method === "flatMap") {
      return this.startWithClass(typed || Array.isArray(list) ? list.constructor : undefined);
    }
    return this.#run();
  }

  /** Runs a method that makes a list, given the input's `constructor`. */
  startWithClass(Given: unknown): unknown {
    const length = this.method === "map" ? this.end : 0;
    const isArray = Given === Array && !this.typed;
    this.result = isArray ? new Array(length) : createLike(this.list, this.typed, Given, length);
    this.isPlain = isArray || this.typed;
    return this.#run();
  }

  protected proceed(answer: unknown): unknown {
    if (this.#absorb(answer)) return this.result;
    this.step++;
    if (!this.siteLoop) return this.#run();
    return this.siteLoop(
      machine,
      Array.prototype[this.method],
      this.list,
      this.callback,
      this.result,
      this.step,
      this.end,
    );
  }

  get #index(): number {
    const { method, step } = this;
    const backwards = method === "reduceRight" || method === "findLast" || method === "findLastIndex";
    return backwards ? this.end - 1 - step : step;
  }

  #run(): unknown {
    const { chain, method, list, typed, callback, receiver, end } = this;
    const reduces = method === "reduce" || method === "reduceRight";
    const visitsHoles = typed || method.startsWith("find");
    for (; this.step < end; this.step++) {
      const index = this.#index;
      if (!visitsHoles && !(index in list)) continue;
      const item = list[index];
      this.item = item;
      if (reduces && this.count === 0) {
        this.result = item;
        this.count = 1;
        continue;
      }
      chain.callee = callback;
      const answer = reduces ? callback(this.result, item, index, list) : invoke(callback, receiver, item, index, list);
      if (interrupts(chain, answer)) return this.suspend(answer);
      if (this.#absorb(answer)) return this.result;
    }
    if (reduces && this.count === 0) throw new TypeError("Reduce of empty array with no initial value");
    if (!typed || method !== "filter") return this.result;
    return Object.assign(createLike(list, true, list.constructor, this.count), this.result);
  }

  /** Takes in the callback's answer for the item at hand. Returns whether the method is done. */
  #absorb(answer: unknown): boolean {
    switch (this.method) {
      case "forEach":
        return false;
      case "map":
        this.#define(this.step, answer);
        return false;
      case "reduce":
      case "reduceRight":
        this.result = answer;
        return false;
      case "filter":
        if (answer) this.#define(this.count++, this.item);
        return false;
      case "flatMap":
        if (!Array.isArray(answer)) this.#define(this.count++, answer);
        else
          for (let i = 0, end = lengthOf(answer); i < end; i++) if (i in answer) this.#define(this.count++, answer[i]);
        return false;
      case "some":
      case "every":
        this.result = !!answer;
        return this.result === (this.method === "some");
      default:
        if (answer) this.result = this.method.endsWith("Index") ? this.#index : this.item;
        return !!answer;
    }
  }

  #define(index: number, value: unknown): void {
    const list = this.result as List;
    if (this.isPlain) list[index] = value;
    else Object.defineProperty(list, index, { value, writable: true, enumerable: true, configurable: true });
  }
}

/** Takes over from a site's loop that has met an array whose `constructor`, `Given`, is not `Array`. */
export function withSpecies(
  chain: Chain,
  method: Callback,
  list: List,
  callback: Callback,
  Given: unknown,
  length: number,
): unknown {
  return new ArrayPass(chain, method.name as ArrayMethod, list, false, callback, length).startWithClass(Given);
}

/** Suspends a site's loop after its callback has given `answer` for `item`, at `index`. */
export function pauseLoop(
  siteLoop: SiteLoop,
  method: Callback,
  list: List,
  callback: Callback,
  result: unknown,
  index: number,
  length: number,
  answer: unknown,
  item: unknown,
): unknown {
  const pass = new ArrayPass(machine, method.name as ArrayMethod, list, false, callback, length);
  pass.siteLoop = siteLoop;
  pass.result = result;
  pass.step = index;
  pass.item = item;
  if (pass.method === "filter") pass.count = (result as List).length;
  return pass.suspend(answer);
}

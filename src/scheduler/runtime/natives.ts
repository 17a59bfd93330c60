// Which native functions have stand-ins, through which the chain holds.
import { machine } from "../machine.ts";
import { ARRAY_METHODS, ArrayPass, type List, lengthOf } from "./arrays.ts";
import { Collecting, collectMarked, Visiting } from "./collections.ts";
import { isPlainTypedArray } from "./iteration.ts";
import { isPlainPattern, Replacing } from "./replace.ts";
import { Sort } from "./sort.ts";
import type { Callback, Chain } from "./state.ts";

/**
 * Runs a call in a native function's place. It returns `DECLINED` for a call that it does not handle, such as one with
 * bad arguments. The native function then runs, and throws its own errors.
 */
type Start = (receiver: never, args: never[]) => unknown;
const DECLINED = {};

let standIns: Map<unknown, Callback> | undefined;

/**
 * Gives a stand-in for a native function that calls back, and anything else as it is. Only compiled code on the chain
 * calls this, and it calls the result at once.
 */
export function standInFor(fn: unknown): unknown {
  standIns ??= createStandIns();
  return standIns.get(fn) ?? fn;
}

/** The same, for code that may be off the chain. */
export function swap(chain: Chain, fn: unknown): unknown {
  return chain === machine ? standInFor(fn) : fn;
}

/** Calls a function or its stand-in. If that suspends, this has nothing left to do, and so saves no frame. */
export function forward(chain: Chain, fn: unknown, receiver: unknown, ...args: unknown[]): unknown {
  const callee = swap(chain, fn) as Callback;
  chain.callee = callee;
  return Reflect.apply(callee, receiver, args);
}

/** The function that `fn.call(…)` or `fn.apply(…)` enters, given the `method` that was found. */
export function entered(method: unknown, fn: unknown): unknown {
  return method === Function.prototype.call || method === Function.prototype.apply ? fn : method;
}

const isFunction = (value: unknown): value is Callback => typeof value === "function";
const isPresent = (value: unknown): boolean => value !== undefined && value !== null;

/** Does `apply` on the chain. It copies the list before it sets `callee`, which the list's getters could overwrite. */
function applyOnChain(fn: unknown, receiver: unknown, list: unknown): unknown {
  if (!isFunction(fn)) return DECLINED;
  const args = Reflect.apply((...all: unknown[]) => all, undefined, list as unknown[]);
  const callee = standInFor(fn) as Callback;
  machine.callee = callee;
  return Reflect.apply(callee, receiver, args);
}

function createStandIn(native: Callback, start: Start): Callback {
  // A class's method is strict in any bundle. A sloppy function would get the global object for a `this` of null.
  class Strict {
    standIn(...args: unknown[]): unknown {
      machine.callee = null;
      const result = start(this as never, args as never[]);
      if (result !== DECLINED) return result;
      machine.callee = native;
      return Reflect.apply(native, this, args);
    }
  }
  return Strict.prototype.standIn;
}

function createStandIns(): Map<unknown, Callback> {
  const map = new Map<unknown, Callback>();
  const add = (native: unknown, start: Start): void => {
    if (isFunction(native)) map.set(native, createStandIn(native, start));
  };
  /** Adds a method of arrays and of typed arrays. */
  const addForLists = (name: string, run: (list: List, typed: boolean, args: [Callback]) => unknown): void => {
    add(Reflect.get(Array.prototype, name), (list: unknown, args: unknown[]) =>
      isPresent(list) && isFunction(args[0]) ? run(Object(list), false, args as [Callback]) : DECLINED,
    );
    add(Reflect.get(Uint8Array.prototype, name), (list: List, args: unknown[]) =>
      isPlainTypedArray(list) && isFunction(args[0]) ? run(list, true, args as [Callback]) : DECLINED,
    );
  };

  add(Function.prototype.call, (fn, args) => applyOnChain(fn, args[0], args.slice(1)));
  add(Function.prototype.apply, (fn, args) => applyOnChain(fn, args[0], args[1] ?? []));
  add(Reflect.apply, (_, args) => applyOnChain(args[0], args[1], args[2]));
  for (const name of ARRAY_METHODS) {
    addForLists(name, (list, typed, args) =>
      new ArrayPass(machine, name, list, typed, args[0], lengthOf(list)).start(args.slice(1)),
    );
  }
  addForLists("sort", (list, typed, args) => new Sort(list, typed, args[0], true).run());
  addForLists("toSorted", (list, typed, args) => new Sort(list, typed, args[0], false).run());
  add(Array.from, (Class: unknown, [source, callback, receiver]) => {
    if (Class !== Array || !isPresent(source)) return DECLINED;
    if (isFunction(callback)) return new Collecting(source, source[Symbol.iterator], callback, receiver).run();
    return (callback === undefined && collectMarked(source)) || (machine.signal ? undefined : DECLINED);
  });
  for (const Class of [Map, Set]) {
    add(Class.prototype.forEach, (collection, [callback, receiver]) =>
      isFunction(callback) ? new Visiting(Class, collection, callback, receiver).run() : DECLINED,
    );
  }
  for (const all of [false, true]) {
    add(all ? String.prototype.replaceAll : String.prototype.replace, (text: unknown, args) =>
      typeof text === "string" && isFunction(args[1]) && isPlainPattern(args[0], all)
        ? new Replacing(text, args[0], args[1], all).run()
        : DECLINED,
    );
  }
  return map;
}

// Helpers that keep the names, keys and `super` of functions that the compiler has moved.
import { machine } from "../machine.ts";

const enrolledMethods: WeakSet<object> = /* @__PURE__ */ new WeakSet();
let latestKey: PropertyKey = "";

/** An object's own method, read without running a getter that has taken its place. */
export function own(object: object, key: PropertyKey): unknown {
  return Object.getOwnPropertyDescriptor(object, key)?.value;
}

/** Converts a computed key, once, and keeps it for `lastKey`. */
export function key(value: PropertyKey): PropertyKey {
  latestKey = Object(value) === value ? Reflect.ownKeys({ [value]: 0 })[0] : value;
  return latestKey;
}

export function lastKey(): PropertyKey {
  return latestKey;
}

/**
 * Records compiled methods that have no variable that refers to them, and so cannot compare themselves with `callee`.
 */
export function enroll(object: object, ...keys: PropertyKey[]): object {
  for (const name of keys) enrolledMethods.add(Object(own(object, name)));
  return object;
}

export function enrolled(fn: unknown): boolean {
  return enrolledMethods.has(fn as object);
}

/**
 * What an enrolled method passes to `join` in place of itself: the machine's `callee` if that is an enrolled method,
 * and otherwise an object that equals no callee.
 */
export function enrolledCallee(): unknown {
  return enrolled(machine.callee) ? machine.callee : enrolledMethods;
}

/** A prototype that stands for a method's `super`, for the generator that its body has moved into. */
export function home(get: (key: PropertyKey) => unknown, set: (key: PropertyKey, value: unknown) => void): object {
  return new Proxy(
    {},
    {
      get: (_target, name) => get(name),
      set(_target, name, value) {
        set(name, value);
        return true;
      },
    },
  );
}

/** In sloppy code, makes `arguments.callee` in a moved body give the original function, and not the generator. */
export function keepCallee(inner: IArguments, outer: IArguments): void {
  if (own(outer, "callee")) inner.callee = outer.callee;
}

/** The compiler names an anonymous default export, so that it can refer to itself. This restores its `name`. */
export function nameDefault(fn: object): unknown {
  return Object.defineProperty(fn, "name", { value: "default" });
}

/** Stands in for a callee that is null or undefined, to fail with its source text after the arguments have run. */
export function missing(text: string): unknown {
  return function (this: unknown): never {
    throw new TypeError(`${text} is not a ${new.target ? "constructor" : "function"}`);
  };
}

/** A tag that gives a tagged template's arguments. */
export function parts(...all: unknown[]): unknown[] {
  return all;
}

/**
 * Returns its argument. Compiled code calls it on paths that only resuming takes. An optimiser drops a path with a call
 * that has never run, so until then that path does not affect the types that it infers for the rest.
 */
export function same(value: unknown): unknown {
  return value;
}

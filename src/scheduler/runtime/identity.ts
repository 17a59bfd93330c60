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

/** Notes compiled methods that have no variable to know themselves by. */
export function enroll(object: object, ...keys: PropertyKey[]): object {
  for (const name of keys) enrolledMethods.add(Object(own(object, name)));
  return object;
}

export function enrolled(fn: unknown): boolean {
  return enrolledMethods.has(fn as object);
}

/** Gives such a method itself, if it is being called on the chain, and otherwise something that no callee is. */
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

/** Has the `arguments` of a function's generator name the function, in sloppy code. */
export function keepCallee(inner: IArguments, outer: IArguments): void {
  if (own(outer, "callee")) inner.callee = outer.callee;
}

/** Gives a default export, which needed a name to know itself by, the name that it should have. */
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

/** A call that an engine's optimiser leaves out, with all that follows it, for as long as it has never been made. */
export function same(value: unknown): unknown {
  return value;
}

// The chain holds through a bound function if its target is known. So compiled code records that as it binds.
import { type Callback, invoke } from "./state.ts";

/** A base class that returns its argument as `this`. So `new Bound(fn, …)` adds a private field to `fn` itself. */
const Given = /* @__PURE__ */ (() =>
  function (this: unknown, object: object) {
    return object;
  })() as unknown as new (
  object: object,
) => object;

/** A private field is as hidden as an entry in a `WeakMap`, and several times as quick to read. */
class Bound extends Given {
  readonly #target: unknown;

  constructor(bound: object, target: unknown) {
    super(bound);
    this.#target = target;
  }

  static targetOf(fn: unknown): unknown {
    return typeof fn === "function" && #target in fn ? fn.#target : undefined;
  }

  /**
   * Stands in for `Function.prototype.bind`. As a class's method it is strict in any bundle, so `this` is not coerced.
   */
  standIn(this: Callback, ...args: unknown[]): unknown {
    return new Bound(Reflect.apply(nativeBind, this, args) as object, Bound.targetOf(this) ?? this);
  }
}

const nativeBind: Callback = /* @__PURE__ */ (() => Function.prototype.bind as Callback)();

/** The function that a call of `fn` enters at once, if compiled code has bound `fn`. */
export function targetOf(fn: unknown): unknown {
  return Bound.targetOf(fn);
}

/** Gives the stand-in for the built-in `bind`, and any other method as it is. */
export function swapBind(method: unknown): unknown {
  return method === nativeBind ? Bound.prototype.standIn : method;
}

/** `binder(fn)(...args)` does what `fn.bind(...args)` does. */
export function binder(fn: Callback): Callback {
  const method = swapBind(fn.bind);
  return (...args) => {
    if (typeof method !== "function") throw new TypeError("bind is not a function");
    return invoke(method, fn, ...args);
  };
}

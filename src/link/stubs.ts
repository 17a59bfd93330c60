import { FOR_SERVERS } from "../core/build.ts";

/** Names that `await`, serialisers and UI frameworks probe for. Taking them for methods would break those. */
const PROBED = /^(then|toJSON|asymmetricMatch)$|^(\$\$|@@|__v_|__ob__)/;

/** Names that Node's event emitters and test spies probe for on a function. */
const PROBED_ON_FUNCTION = /^(listener|calledBefore|sinon)$/;

/** The most methods that are cached as own properties of one object. */
const MAX_KEPT = 1024;

const describe = (): string => "[remote methods]";

/** A cached method is writable, since Jest's spies assign to it. */
const replaceable = (value: unknown): PropertyDescriptor => ({ value, configurable: true, writable: true });

/**
 * Makes a `getOwnPropertyDescriptor` trap. Some spy libraries look for a method's descriptor along the prototypes, and
 * fail if there is none, as for a method that has not been used yet.
 */
const describing =
  (get: (target: never, name: string) => unknown) =>
  (target: never, name: string | symbol): PropertyDescriptor | undefined => {
    const value = typeof name === "string" && !(name in target) && get(target, name);
    return value ? replaceable(value) : Reflect.getOwnPropertyDescriptor(target, name);
  };

/** Calls a method by its name, which has dots if it is a path: `todos.add`. */
export type Invoke = (name: string, args: unknown[]) => unknown;

/**
 * Makes every name on `base` a function that calls `invoke`, and every name on such a function a step further along a
 * path. The result is safe to log, await and serialise. What all functions have, such as `apply`, stays their own.
 *
 * With `lasts`, a method becomes an own property on first use, and later calls skip the proxy.
 */
export function createStubs<Stubs>(invoke: Invoke, lasts?: boolean, base: object = {}, prefix = ""): Stubs {
  const isFunction = typeof base === "function";
  let isMethod = false;
  let kept = 0;
  const get = (inherited: never, name: string | symbol): unknown => {
    if (name === Symbol.toPrimitive) return describe;
    // Node's `pipeline` reads `_readableState` first, and then takes anything with `pipe` and `on` for a stream. A
    // method would seem to have both, as paths. So after that read, this function gives no further paths.
    if (FOR_SERVERS) isMethod ||= isFunction && name === "_readableState";
    if (typeof name === "symbol" || PROBED.test(name) || (isFunction && name in Function)) return inherited[name];
    if (FOR_SERVERS && isFunction && (isMethod || PROBED_ON_FUNCTION.test(name))) return undefined;
    const path = prefix + name;
    const value = createStubs(invoke, lasts, (...args: unknown[]) => invoke(path, args), `${path}.`);
    if (lasts && kept++ < MAX_KEPT)
      Reflect.defineProperty(base, name, FOR_SERVERS ? replaceable(value) : { value, configurable: true });
    return value;
  };
  const proxy = new Proxy(
    lasts && isFunction ? describe : lasts ? {} : base,
    FOR_SERVERS && lasts ? { get, getOwnPropertyDescriptor: describing(get) } : { get },
  );
  return lasts ? Object.setPrototypeOf(base, proxy) : (proxy as Stubs);
}

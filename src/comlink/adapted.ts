/**
 * The key under which an adapter from `windowEndpoint` or `nodeEndpoint` holds the object that it wraps. Not public.
 */
export const ADAPTED: unique symbol = Symbol.for("stretto.comlink.adapted");

/**
 * Notes on an adapter which object it wraps. The property is not enumerable, so a spread copy lacks it: an app may give
 * its copy another `postMessage`, and that copy must not be taken for the wrapped object.
 */
export function adapting<Adapter extends object>(original: object, adapter: Adapter): Adapter {
  return Object.defineProperty(adapter, ADAPTED, { value: original });
}

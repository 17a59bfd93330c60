/** The key under which an endpoint that this entry has made tells what it stands for. It is no part of the API. */
export const ADAPTED: unique symbol = Symbol.for("stretto.comlink.adapted");

/** Says what an endpoint stands for. An app's copy of the endpoint, which may post elsewhere, does not inherit that. */
export function adapting<Adapter extends object>(original: object, adapter: Adapter): Adapter {
  return Object.defineProperty(adapter, ADAPTED, { value: original });
}

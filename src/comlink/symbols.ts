// They are registered, so that copies of the package agree on them.

/** The key that `proxy` sets. A class can declare it, so that all its instances cross by reference. */
export const proxyMarker: unique symbol = Symbol.for("stretto.comlink.proxyMarker");

/** The key of a proxy's method that gives a new port to the same object, for `wrap` in any thread. */
export const createEndpoint: unique symbol = Symbol.for("stretto.comlink.createEndpoint");

/** The key of a proxy's method that lets go of its object. Calls that are under way still finish. */
export const releaseProxy: unique symbol = Symbol.for("stretto.comlink.releaseProxy");

/** The key of a method that an object may have. It runs when a proxy of the object is released or garbage collected. */
export const finalizer: unique symbol = Symbol.for("stretto.comlink.finalizer");

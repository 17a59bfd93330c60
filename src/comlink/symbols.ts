/** The key that `proxy` sets. A class can declare it, so that all its instances cross by reference. */
export const proxyMarker: unique symbol = Symbol("proxyMarker");

/** The key of a proxy's method that gives a new port to the same object, for `wrap` in any thread. */
export const createEndpoint: unique symbol = Symbol("createEndpoint");

/** The key of a proxy's method that lets go of its object. Calls that are under way still finish. */
export const releaseProxy: unique symbol = Symbol("releaseProxy");

/** The key of a method that an object may have. It runs when a proxy of the object is released or garbage collected. */
export const finalizer: unique symbol = Symbol("finalizer");

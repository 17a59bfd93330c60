import { FOR_SERVERS } from "./build.ts";

/**
 * When a test file ends, Jest empties the objects that it has put on the global object. A link may still be open then.
 */
const keepFromJest = <State>(state: State): State =>
  typeof state === "object"
    ? Object.defineProperty(state, Symbol.for("$$jest-protect-from-deletion"), { value: [] })
    : state;

/**
 * Makes the getter of state that a thread must have only once, even with two copies of the package in it. Nothing is
 * made before its first call. The copies may be of different releases, so a new shape needs a new `name`.
 */
export function perThread<State>(name: string, create: () => State): () => State {
  let state: State | undefined;
  return () =>
    (state ??= (globalThis as unknown as Record<symbol, State>)[Symbol.for(`stretto.${name}`)] ??=
      FOR_SERVERS ? keepFromJest(create()) : create());
}

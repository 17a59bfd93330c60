/**
 * Gives what this thread already has under a name, or else `first`. So two copies of the package, such as its ES module
 * and its CommonJS form, have one state. They may be of different releases, so a new shape needs a new name.
 */
export function ofThread<State>(name: string, first: State): State {
  const states = globalThis as unknown as Record<symbol, State>;
  const key = Symbol.for(`stretto.comlink.${name}`);
  states[key] ??= first;
  return states[key];
}

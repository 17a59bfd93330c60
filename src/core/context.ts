import { FOR_SERVERS } from "./build.ts";
import { builtin } from "./platform.ts";

/** The stores of every `AsyncLocalStorage`, as they were at some moment. */
export interface Context {
  runInAsyncScope<This, Args extends unknown[], Result>(
    fn: (this: This, ...args: Args) => Result,
    receiver?: This,
    ...args: Args
  ): Result;
}

const hooks = /* @__PURE__ */ builtin<typeof import("node:async_hooks")>("async_hooks");

/** The context of the running code. Undefined in a browser, which has none. */
export function captureContext(): Context | undefined {
  return hooks && new hooks.AsyncResource("Stretto");
}

/**
 * Empties a context. The package may be loaded while a request is being served, and the context captured then would
 * show that request's stores to every handler. Node has no public way to leave all stores, so this clears the symbols
 * under which it keeps them.
 */
function withoutStores(context: Context | undefined): Context | undefined {
  for (const key of Object.getOwnPropertySymbols(context ?? {})) {
    if (/Store|frame/.test(key.description as string)) Reflect.set(context as Context, key, undefined);
  }
  return context;
}

/** A context with no stores, which belongs to no request. */
export const rootContext: Context | undefined = FOR_SERVERS
  ? /* @__PURE__ */ withoutStores(/* @__PURE__ */ captureContext())
  : undefined;

/**
 * Calls a function in a copy of a context, so that a store which it sets with `enterWith` reaches no later function.
 */
export function runInCopy<This, Args extends unknown[], Result>(
  context: Context | undefined,
  fn: (this: This, ...args: Args) => Result,
  receiver: This,
  ...args: Args
): Result {
  const copy = FOR_SERVERS && context?.runInAsyncScope(captureContext);
  return copy ? copy.runInAsyncScope(fn, receiver, ...args) : fn.apply(receiver, args);
}

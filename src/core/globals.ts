/*
 * The globals that a test's environment may lack or fake, as the platform itself has them. Jest's jsdom has no
 * `TextEncoder`, and under fake timers a `setImmediate` never fires, though the worker that it waits for is real.
 *
 * Each export that stands for a global has that global's name. The bundles for browsers drop every import of this file,
 * so there the same names mean the globals themselves.
 */
import type { TransferListItem } from "node:worker_threads";
import { builtin, isBun, isDeno, threads } from "./platform.ts";

type Globals = typeof globalThis;

/** A property as it was before any fake timers. Those of Jest, Vitest and Sinon keep the original on their `clock`. */
function unfaked<Owner, Name extends keyof Owner & string>(owner: Owner | undefined, name: Name): Owner[Name] {
  const value = owner?.[name] as Owner[Name] & { clock?: Record<string, Owner[Name]> };
  return value?.clock?.[`_${name}`] ?? value;
}

/**
 * Whether to take a value from Node's modules instead of the global object. That is so if the global is missing, or if
 * the code runs in a realm that a test runner has made, where the global may be a stand-in. In such a realm, Node's
 * modules are not `instanceof Object`. Anywhere else the global is the right one, even in Electron's pages: they have
 * Node's modules, but their workers accept only the page's own ports.
 */
const needsNodes = (name: string): boolean =>
  !!threads && !isDeno && !isBun && !(threads instanceof Object && name in globalThis);

const platformGlobal = <Name extends keyof Globals & string>(module: string, name: Name): Globals[Name] =>
  unfaked(needsNodes(name) ? builtin<Globals>(module) : globalThis, name);

/**
 * A real timer function, bound to the global object. Compiled to CommonJS, a call of an import has the module for its
 * `this`, and a browser's timers throw on that.
 */
const timer = <Name extends `${"set" | "clear"}${"Timeout" | "Interval"}`>(name: Name): Globals[Name] =>
  (platformGlobal("timers", name) as ((...args: never[]) => unknown) | undefined)?.bind(globalThis) as never;

const realSetTimeout = /* @__PURE__ */ platformGlobal("timers", "setTimeout");

/** Whether the app's own `setTimeout` is the platform's. */
export const hasRealTimers = (): boolean => globalThis.setTimeout === realSetTimeout;

export const MessageChannel: Globals["MessageChannel"] = /* @__PURE__ */ platformGlobal(
  "worker_threads",
  "MessageChannel",
);
export const TextEncoder: Globals["TextEncoder"] = /* @__PURE__ */ platformGlobal("util", "TextEncoder");
export const TextDecoder: Globals["TextDecoder"] = /* @__PURE__ */ platformGlobal("util", "TextDecoder");
export const setTimeout: Globals["setTimeout"] = /* @__PURE__ */ timer("setTimeout");
export const clearTimeout: Globals["clearTimeout"] = /* @__PURE__ */ timer("clearTimeout");
export const setInterval: Globals["setInterval"] = /* @__PURE__ */ timer("setInterval");
export const clearInterval: Globals["clearInterval"] = /* @__PURE__ */ timer("clearInterval");

/** Only Node, Deno and Bun have these two. */
export const setImmediate: Globals["setImmediate"] = /* @__PURE__ */ unfaked(
  /* @__PURE__ */ builtin<Globals>("timers"),
  "setImmediate",
);
export const ticks: Pick<NodeJS.Process, "nextTick"> = /* @__PURE__ */ (() => ({
  nextTick: unfaked(globalThis.process, "nextTick"),
}))();

/** The real clock. `now` is taken at load, since some fakes replace only that method. A worklet has no clock. */
export const performance: { now(): number } = /* @__PURE__ */ (() => {
  const clock = unfaked(globalThis, "performance");
  return { now: clock?.now.bind(clock) };
})();

function cloneByPort<Value>(value: Value, options?: StructuredSerializeOptions): Value {
  const node = threads as NonNullable<typeof threads>;
  const { port1, port2 } = new node.MessageChannel();
  try {
    port1.postMessage(value, options?.transfer as TransferListItem[]);
    return node.receiveMessageOnPort(port2)?.message;
  } finally {
    port1.close();
  }
}

/**
 * In a realm that a test runner has made, this global is missing, or is often a stand-in that goes through JSON. No
 * module of Node's exports the real one, so there a value is cloned by posting it through a channel.
 */
export const structuredClone: Globals["structuredClone"] = /* @__PURE__ */ (() =>
  needsNodes("structuredClone") ? cloneByPort : globalThis.structuredClone?.bind(globalThis))();

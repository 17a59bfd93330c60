/**
 * All that tells Node, Deno, Bun, browsers and worklets apart. Nothing here touches a global that a worklet lacks at
 * load.
 */

import { FOR_SERVERS } from "./build.ts";

type Threads = typeof import("node:worker_threads");

/** A Node built-in module, or undefined in a browser. Not an import, so that bundlers leave it alone. */
export function builtin<Module>(name: string): Module | undefined {
  try {
    return globalThis.process?.getBuiltinModule(name) as Module | undefined;
  } catch {
    // Next's edge runtime has a `process` whose functions only throw.
    return undefined;
  }
}

/** `node:worker_threads`, which Deno and Bun have too, or undefined in a browser. */
export const threads: Threads | undefined = /* @__PURE__ */ builtin<Threads>("worker_threads");

/** Node's Buffer class, where there is one. */
export const NodeBuffer: typeof Buffer | undefined = /* @__PURE__ */ (() => globalThis.Buffer)();

const hasGlobal = (name: string): boolean => name in globalThis;

export const isDeno: boolean = FOR_SERVERS && /* @__PURE__ */ hasGlobal("Deno");
export const isBun: boolean = FOR_SERVERS && /* @__PURE__ */ hasGlobal("Bun");
export const inFirefoxPage: boolean = /* @__PURE__ */ hasGlobal("mozInnerScreenX");

/** Safari's and Bun's engine, known by the `line` of its errors. */
export const isJavaScriptCore: boolean = /* @__PURE__ */ (() => "line" in new Error())();

/** Whether this is a page's main thread. */
export function inPage(): boolean {
  return hasGlobal("document");
}

/**
 * Whether the global object is the endpoint that leads to this thread's creator, as in a browser's worker or Deno's.
 */
export function inWebWorker(): boolean {
  return hasGlobal("DedicatedWorkerGlobalScope");
}

export function inSharedWorker(): boolean {
  return hasGlobal("SharedWorkerGlobalScope");
}

/** A well-known symbol, or where the engine lacks it, the one that compilers put in its place. */
const wellKnown = (name: string): symbol => (Symbol as never)[name] ?? Symbol.for(`Symbol.${name}`);

export const DISPOSE: symbol = /* @__PURE__ */ wellKnown("dispose");
export const ASYNC_DISPOSE: symbol = /* @__PURE__ */ wellKnown("asyncDispose");

/** Whether this is a browser's page or worker that lacks the two headers for shared memory. */
export function lacksIsolation(): boolean {
  return !globalThis.process?.versions?.node && globalThis.crossOriginIsolated === false;
}

/**
 * Whether a link needs a channel of its own, so that the app's `message` listeners do not see its messages. Firefox and
 * Safari call capturing listeners first, which is what this tests. There the link can use the endpoint itself, and stop
 * each of its events before the app's listeners run. That matters: their channels are five times slower than a worker's
 * own port, and Firefox's copy what they are asked to transfer.
 */
export function needsPrivatePort(): boolean {
  if (threads) return true;
  let captured = false;
  const target = new EventTarget();
  target.addEventListener("x", (event) => event.stopImmediatePropagation());
  target.addEventListener("x", () => (captured = true), true);
  target.dispatchEvent(new Event("x"));
  return !captured;
}

/** This thread's clock in milliseconds, as the app sees it. */
export function now(): number {
  return performance.now();
}

/** How many threads can run at once. */
export function coreCount(): number {
  const os = FOR_SERVERS ? builtin<typeof import("node:os")>("os") : undefined;
  return os?.availableParallelism?.() ?? globalThis.navigator?.hardwareConcurrency ?? 2;
}

/**
 * Whether `Atomics.waitAsync` can be relied on. JavaScriptCore now and then leaves a notified promise unresolved until
 * something else wakes the worker.
 */
export function canWaitAsync(): boolean {
  return !!Atomics.waitAsync && !isJavaScriptCore;
}

let blocks: boolean | undefined;

/** Whether this thread may sleep in `Atomics.wait`. A page's main thread and a worklet may not. */
export function canBlock(): boolean {
  if (blocks === undefined) {
    try {
      blocks = !!Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 1, 0);
    } catch {
      blocks = false;
    }
  }
  return blocks;
}

const resolved: Promise<void> = /* @__PURE__ */ Promise.resolve();

/** Queues a microtask. Node's `queueMicrotask` is several times slower, as it makes an async resource. */
export function soon(callback: () => void): void {
  resolved.then(callback);
}

/** Whether a value is a SharedArrayBuffer, of any realm. It works where the global is missing. */
export function isSharedBuffer(value: unknown): value is SharedArrayBuffer {
  return (value as SharedArrayBuffer | undefined)?.[Symbol.toStringTag] === "SharedArrayBuffer";
}

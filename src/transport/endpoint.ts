import { builtin, threads } from "../core/platform.ts";
import { MARK } from "../protocol.ts";

/**
 * What a link can be made over: a web `Worker`, a `node:worker_threads` `Worker` or a `MessagePort`, or what
 * `windowEndpoint` gives.
 */
export interface Endpoint {
  /** The platform's own method. An object that has nothing else, such as a window, is refused. */
  postMessage(message: never, transfer: never): void;
}

/** All that an endpoint may have, on one platform or another. */
export interface AnyEndpoint {
  postMessage(message: unknown, transfer?: unknown): void;
  addEventListener?(type: string, listener: unknown, options: { capture: boolean }): void;
  removeEventListener?(type: string, listener: unknown, options: { capture: boolean }): void;
  on?(type: string, listener: (value: never) => void): void;
  off?(type: string, listener: (value: never) => void): void;
  emit?(type: string, ...values: unknown[]): boolean;
  start?(): void;
  close?(): void;
  terminate?(): unknown;
  ref?(): void;
  unref?(): void;
  hasRef?(): boolean;
  readonly threadId?: number;
  readonly window?: unknown;
  /**
   * Set by `windowEndpoint`, which sees its peer's end itself. A Web Lock would keep pages out of the back/forward
   * cache.
   */
  readonly watchesPeer?: boolean;
  /** Set by `stretto/comlink` on an endpoint that only the link listens to, and that may be unable to carry a port. */
  readonly carriesFrames?: boolean;
}

/** Replaces a method of an object, and returns the function that puts it back. */
export function patch<Target extends object, Name extends keyof Target>(
  target: Target,
  name: Name,
  replacement: Target[Name],
): () => void {
  const original = target[name];
  const wasOwn = Object.hasOwn(target, name);
  target[name] = replacement;
  return () => {
    // If other code has patched the method since, putting the original back would remove that patch too. So leave it.
    if (target[name] !== replacement) return;
    if (wasOwn) target[name] = original;
    else delete target[name];
  };
}

/** Posts one of Stretto's own messages on the endpoint that the app also uses. */
export function postMarked(endpoint: AnyEndpoint, message: unknown, transfer?: unknown[]): void {
  endpoint.postMessage({ [MARK]: message }, transfer);
}

/** Adds a listener to an event target or a Node worker, and returns the function that removes it. */
export function listen<Value>(endpoint: AnyEndpoint, type: string, listener: (value: Value) => void): () => void {
  if (endpoint.addEventListener) {
    // Node 20 removes nothing if the option is a bare boolean.
    endpoint.addEventListener(type, listener, { capture: true });
    return () => endpoint.removeEventListener?.(type, listener, { capture: true });
  }
  endpoint.on?.(type, listener);
  return () => endpoint.off?.(type, listener);
}

/** Passes on what `postMarked` sent, and keeps it from the app's listeners. Returns the function that stops. */
export function listenMarked(endpoint: AnyEndpoint, listener: (message: unknown) => void): () => void {
  const take = (data: unknown): boolean => {
    const message = (data as Record<string, unknown> | undefined)?.[MARK];
    if (message !== undefined) listener(message);
    return message !== undefined;
  };
  const { emit } = endpoint;
  if (!endpoint.addEventListener && emit) {
    // A Node worker is an emitter, on which no listener can hide an event from the others.
    return patch(
      endpoint,
      "emit",
      (type, ...values) => (type === "message" && take(values[0])) || emit.call(endpoint, type, ...values),
    );
  }
  const stop = listen(endpoint, "message", (event: MessageEvent) => {
    if (take(event.data)) event.stopImmediatePropagation();
  });
  endpoint.start?.();
  return stop;
}

/**
 * Unrefs a port that has no `message` listener left, so that it does not keep the process alive. Node and Deno do that
 * themselves when the last listener is removed, but in Bun a `ref()` outlasts the listeners.
 */
export function unrefIfUnheard(endpoint: AnyEndpoint): void {
  const events = builtin<typeof import("node:events")>("events");
  const isPort = [globalThis.MessagePort, threads?.MessagePort].some((Class) => Class && endpoint instanceof Class);
  const unheard = isPort && events?.getEventListeners(endpoint as never, "message").length === 0;
  if (unheard) endpoint.unref?.();
}

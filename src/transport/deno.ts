// What a port needs only in Deno.
import { now } from "../core/platform.ts";
import { type AnyEndpoint, listen } from "./endpoint.ts";
import { goneSoon, type OnGone } from "./liveness.ts";

const unrefIsDue: WeakSet<AnyEndpoint> = /* @__PURE__ */ new WeakSet();
const keepAlives: WeakMap<object, ReturnType<typeof setInterval>> = /* @__PURE__ */ new WeakMap();

/**
 * Call on each message. In Deno, a port that came in a message (such a port has no `on`) forgets its `unref()` whenever
 * it delivers one, and would keep the process alive. This unrefs it again.
 */
export function renewUnref(port: AnyEndpoint): void {
  if (port.on || port.hasRef?.() !== false || unrefIsDue.has(port)) return;
  unrefIsDue.add(port);
  setTimeout(() => {
    unrefIsDue.delete(port);
    if (port.hasRef?.()) return;
    port.ref?.();
    port.unref?.();
  });
}

/**
 * Keeps the process alive with a timer while `held`. A worker may end before its link has started, with no event to say
 * so. Nothing would keep the process alive then, and it would exit before the start time-out could report that.
 */
export function holdForStart(owner: object, held: boolean): void {
  clearInterval(keepAlives.get(owner));
  if (held) keepAlives.set(owner, setInterval(now, 2 ** 30));
}

/**
 * Reports the peer's death when `port` closes, and returns the function that stops watching. Deno has no event for the
 * end of a web worker, but when a thread dies, it closes the ports that were sent to that thread, and only those. So
 * the peer is sent the other end of `port`, just to hold. A Web Lock, as in browsers, would keep the process alive.
 */
export function watchLifeline(port: AnyEndpoint, endpoint: AnyEndpoint, onGone: OnGone): () => void {
  // A web worker keeps the process alive until it ends. The port has to do so a little longer, or the process would
  // exit before the `close` event.
  if (endpoint.terminate) port.ref?.();
  return listen(port, "close", () => goneSoon(onGone));
}

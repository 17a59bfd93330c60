// What a port needs only in Deno.
import { now } from "../core/platform.ts";
import { type AnyEndpoint, listen } from "./endpoint.ts";
import { goneSoon, type OnGone } from "./liveness.ts";

const unrefIsDue: WeakSet<AnyEndpoint> = /* @__PURE__ */ new WeakSet();
const keepAlives: WeakMap<object, ReturnType<typeof setInterval>> = /* @__PURE__ */ new WeakMap();

/** Call on each message. A port that came in a message, and so has no `on`, then forgets its `unref()`. */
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

/** A worker may have ended unseen before it started. It holds nothing then, and the start time-out must still come. */
export function holdForStart(owner: object, held: boolean): void {
  clearInterval(keepAlives.get(owner));
  if (held) keepAlives.set(owner, setInterval(now, 2 ** 30));
}

/**
 * There is no event for the end of a web worker, and of a dead thread's ports Deno closes only those that were sent to
 * it. So the peer is sent the other end of `port`, just to hold. A Web Lock would keep the process alive. Returns the
 * function that stops watching.
 */
export function watchLifeline(port: AnyEndpoint, endpoint: AnyEndpoint, onGone: OnGone): () => void {
  // A web worker holds the process for as long as it lives, and its end must be heard after that.
  if (endpoint.terminate) port.ref?.();
  return listen(port, "close", () => goneSoon(onGone));
}

import { adapting } from "./adapted.ts";
import type { Endpoint, Unchecked } from "./types.ts";

/** A worker or a port of `node:worker_threads`, or an emitter that posts as they do. */
export interface NodeEndpoint {
  /** Sends a message to the other end. */
  postMessage(message: Unchecked, transfer?: Unchecked): void;
  /** The listener is given each message itself, and no event. */
  on(type: string, listener: Unchecked, options?: Unchecked): void;
  /** Undoes `on`. */
  off(type: string, listener: Unchecked, options?: Unchecked): void;
  /** Called once there is a listener. */
  start?: () => void;
}

/** Makes an endpoint of a worker, a port or another emitter. The link is made on a worker or a port itself. */
export default function nodeEndpoint(emitter: NodeEndpoint): Endpoint {
  const relays = new WeakMap<object, (data: unknown) => void>();
  return adapting<Endpoint>(emitter, {
    postMessage: (message, transfer) => emitter.postMessage(message, transfer),
    addEventListener(_type, listener) {
      const relay = (data: unknown): void => {
        const event = { data } as MessageEvent;
        if (typeof listener === "function") listener(event);
        else listener.handleEvent(event);
      };
      relays.set(listener, relay);
      emitter.on("message", relay);
    },
    removeEventListener(_type, listener) {
      const relay = relays.get(listener);
      if (relay) emitter.off("message", relay);
    },
    start: () => emitter.start?.(),
  });
}

import { FOR_SERVERS } from "./build.ts";
import { ticks } from "./globals.ts";
import { inPage, isJavaScriptCore, threads } from "./platform.ts";

/**
 * A way to be called back once the microtask queue is empty, so also after the microtasks that other microtasks queue.
 * Where the platform allows, no timer or I/O runs in between.
 */
export interface Checkpoint {
  /** Asks for one call of the callback. One request may be open at a time. */
  request(): void;
  /** Whether a request would be served without a new task of the event loop. */
  isNear: boolean;
}

/** How many listeners a browser's port gets, and so how many requests one task can serve. */
const LISTENERS = 64;

/** Node runs a tick that a microtask has queued only when no microtask is left. */
function byTicks(callback: () => void): Checkpoint {
  const { nextTick } = FOR_SERVERS ? ticks : process;
  const queueTick = (): void => nextTick(callback);
  const resolved = Promise.resolve();
  return { request: () => resolved.then(queueTick), isNear: true };
}

/**
 * A browser runs all microtasks after each listener of an event that it has dispatched itself. So one message to a port
 * with many listeners gives many checkpoints, for the price of one task.
 */
function byListeners(callback: () => void): Checkpoint {
  const { port1, port2 } = new MessageChannel();
  let isWanted = false;
  /** Whether a listener is sure to be called. */
  let isComing = false;
  const listenOn = (target: EventTarget, type: string): void => {
    for (let left = LISTENERS - 1; left >= 0; left--) {
      target.addEventListener(type, (event) => {
        isComing = checkpoint.isNear = isWanted && left > 0;
        if (isWanted) {
          isWanted = false;
          callback();
        } else event.stopImmediatePropagation();
      });
    }
  };
  const checkpoint: Checkpoint = {
    request() {
      isWanted = true;
      if (isComing) return;
      port2.postMessage(0);
      isComing = true;
      // In Safari, a worker's channel delivers nothing while the page computes. Its timers go on.
      if (isJavaScriptCore && !inPage()) listenOn(AbortSignal.timeout(0), "abort");
    },
    isNear: false,
  };
  listenOn(port1, "message");
  port1.start();
  return checkpoint;
}

/** Makes the checkpoint that calls `callback`. */
export function createCheckpoint(callback: () => void): Checkpoint {
  return threads ? byTicks(callback) : byListeners(callback);
}

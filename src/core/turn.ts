import { FOR_SERVERS } from "./build.ts";
import { setImmediate, setTimeout } from "./globals.ts";
import { builtin, inFirefoxPage, inPage, now } from "./platform.ts";

/** In a worker, timers get their turn at least this often (ms). */
const TIMER_PATIENCE = 8;

/**
 * Makes a function that gives the event loop a turn and then calls back. One request may be open at a time.
 *
 * Node uses `setImmediate`, because its ports deliver a thousand messages before they let a timer in. Browsers use a
 * private channel, because nested timers are clamped to 4 ms and all but stop in a hidden tab.
 *
 * In Safari's workers a channel is not enough: no timer runs for as long as messages keep coming, and no message comes
 * while the page computes. So a worker also sets a 1 ms timer, the canary, and goes on at the message or the timer,
 * whichever is first. If the canary has not fired after `TIMER_PATIENCE`, the worker posts no message until it has.
 */
export function createTurn(callback: () => void): () => void {
  const immediate = FOR_SERVERS ? setImmediate : builtin<typeof import("node:timers")>("timers")?.setImmediate;
  if (immediate) return () => void immediate(callback);

  let channel: MessageChannel | undefined;
  let isDue = false;
  /** When the canary was set, or 0 if there is none. */
  let canarySetAt = 0;
  const resume = (): void => {
    if (!isDue) return;
    isDue = false;
    callback();
  };
  return () => {
    // Firefox slows a page to 12 frames a second, and holds back its timers and messages, while its task queue is never
    // empty. A message leaves no gap in that queue. A digest does, as it is computed on another thread, and it is back
    // sooner than a timer. Only a secure page has `crypto.subtle`, and any other waits for the timer. Each request has
    // its own promise: if the loser of this race could end the next request, there would never be a gap again.
    if (inFirefoxPage && !document.hidden) {
      new Promise((resolve) => {
        setTimeout(resolve, 1);
        crypto.subtle?.digest("SHA-1", new Uint8Array()).then(resolve, resolve);
      }).then(callback);
      return;
    }
    isDue = true;
    if (!canarySetAt && !inPage()) {
      canarySetAt = now();
      setTimeout(() => {
        canarySetAt = 0;
        resume();
      }, 1);
    }
    if (canarySetAt && now() - canarySetAt > TIMER_PATIENCE) return;
    try {
      channel ??= new MessageChannel();
      channel.port1.onmessage = resume;
      channel.port2.postMessage(0);
    } catch (error) {
      // An edge runtime has no channels, and goes on by the canary alone.
      if (!canarySetAt) throw error;
    }
  };
}

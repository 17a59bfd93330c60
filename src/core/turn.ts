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
    // Firefox slows a page to 12 frames a second while its task queue is never empty, and a message leaves no gap.
    const needsGap = inFirefoxPage && !document.hidden;
    isDue = true;
    if (canarySetAt === 0 && (needsGap || !inPage())) {
      canarySetAt = now();
      setTimeout(() => {
        canarySetAt = 0;
        resume();
      }, 1);
    }
    // A digest is computed on another thread, which leaves the task queue empty for a moment, and it is back sooner
    // than a timer. Only a secure page has `crypto.subtle`. Any other waits for the canary.
    if (needsGap) crypto.subtle?.digest("SHA-1", new Uint8Array()).then(resume, resume);
    else if (canarySetAt === 0 || now() - canarySetAt <= TIMER_PATIENCE) {
      try {
        channel ??= new MessageChannel();
        channel.port1.onmessage = resume;
        channel.port2.postMessage(0);
      } catch (error) {
        // An edge runtime has no channels, and goes on by the canary alone.
        if (canarySetAt === 0) throw error;
      }
    }
  };
}

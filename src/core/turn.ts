import { builtin, inFirefoxPage, inPage, now } from "./platform.ts";

/** In a worker, timers get their turn at least this often (ms). */
const TIMER_PATIENCE = 8;

/**
 * Calls back after the task queue has been empty. Firefox slows a page to 12 frames a second while it never is, and a
 * message leaves no gap. A digest comes back from another thread sooner than a timer, but only a secure page has one.
 */
function afterGap(callback: () => void): void {
  let due = true;
  const resume = (): void => {
    clearTimeout(timer);
    if (!due) return;
    due = false;
    callback();
  };
  const timer = setTimeout(resume, 1);
  crypto.subtle?.digest("SHA-1", new Uint8Array()).then(resume, resume);
}

/**
 * Makes a function that gives the event loop a turn and then calls back. One request may be open at a time.
 *
 * Node uses `setImmediate`, because its ports deliver a thousand messages before they let a timer in. Browsers use a
 * private channel, because nested timers are clamped to 4 ms and all but stop in a hidden tab. Safari's workers put
 * messages before timers for ever, so a worker keeps a timer as a canary, and waits for it once it is overdue.
 */
export function createTurn(callback: () => void): () => void {
  const immediate = builtin<typeof import("node:timers")>("timers")?.setImmediate;
  if (immediate) return () => void immediate(callback);

  let channel: MessageChannel | undefined;
  let canarySetAt = -1;
  let waitingForCanary = false;
  const canary = (): void => {
    canarySetAt = -1;
    if (!waitingForCanary) return;
    waitingForCanary = false;
    callback();
  };
  return () => {
    if (inFirefoxPage && !document.hidden) return afterGap(callback);
    if (!inPage()) {
      if (canarySetAt < 0) {
        canarySetAt = now();
        setTimeout(canary);
      } else if (now() - canarySetAt > TIMER_PATIENCE) {
        waitingForCanary = true;
        return;
      }
    }
    if (!channel) {
      channel = new MessageChannel();
      channel.port1.onmessage = callback;
    }
    channel.port2.postMessage(0);
  };
}

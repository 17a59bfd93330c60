/*
 * Clocks and timers in real time. Other threads do not stop when a test fakes this one's timers, so whatever waits for
 * them uses this file. Only a job's deadline and time-out are on the app's clock (`now`), which a test may fake.
 */
import { clearTimeout, hasRealTimers, performance, setTimeout } from "./globals.ts";
import { now } from "./platform.ts";

/** How much too early a real timer may fire (ms). */
const MAX_EARLY = 4;

/** This thread's clock in milliseconds, even if the app has faked it. */
export function realNow(): number {
  return performance.now();
}

/** What to add to a time on the app's clock to get one on the real clock. */
export function clockLag(): number {
  const before = realNow();
  const time = now();
  const later = realNow();
  return before <= time && time <= later ? 0 : later - time;
}

/**
 * Calls back after `ms`, and never before: a native timer may fire early, and cannot wait longer than 24 days.
 * `ms` may be infinite. Returns the cancel function.
 */
export function after(ms: number, callback: () => void, keepAlive = true): () => void {
  const due = realNow() + ms;
  let timer: ReturnType<typeof setTimeout>;
  const arm = (): void => {
    timer = setTimeout(
      () => (realNow() < due ? arm() : callback()),
      Math.min(Math.max(due - realNow(), 0) + 1, 2 ** 31 - 1),
    );
    if (!keepAlive) timer.unref?.();
  };
  if (ms < Infinity) arm();
  return () => clearTimeout(timer);
}

/**
 * Calls back once at a time on the app's clock: when so much real time has passed, or when fake timers are moved past
 * it.
 */
export function atAppTime(time: number, callback: () => void): () => void {
  const ms = time - now();
  if (hasRealTimers() || ms >= 2 ** 31) return after(ms, callback);
  const cancel = (): void => {
    cancelReal();
    clearAppTimeout(appTimer);
  };
  const fire = (): void => {
    cancel();
    callback();
  };
  const cancelReal = after(ms, fire);
  const { clearTimeout: clearAppTimeout } = globalThis;
  // The app's `setTimeout` may be no fake but a wrapper of the real one, as jsdom's is, and so may fire a little early.
  // Such a firing is ignored: the real timer above follows on time.
  const fireUnlessJustEarly = (): void => {
    const left = time - now();
    if (left <= 0 || left > MAX_EARLY) fire();
  };
  const appTimer = globalThis.setTimeout(fireUnlessJustEarly, Math.ceil(ms));
  return cancel;
}

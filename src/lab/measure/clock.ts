/** Time as the engine sees it, in milliseconds. Tests pass a fake one. */
export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
  /** Calls back after `ms`, unless the returned function is called first. */
  alarm(ms: number, callback: () => void): () => void;
}

/** This thread's own clock and timers. */
export const realClock: Clock = {
  now: () => performance.now(),
  sleep: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
  alarm(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

const STEPS = 15;
const MAX_READS = 5_000_000;

/** The usual step between two different readings: the timer's tick, or the cost of reading it if that is more. */
export function timerResolution(clock: Clock): number {
  const steps: number[] = [];
  let previous = clock.now();
  for (let reads = 0; reads < MAX_READS && steps.length < STEPS; reads++) {
    const now = clock.now();
    if (now > previous) steps.push(now - previous);
    previous = now;
  }
  if (steps.length === 0) throw new Error("The clock stands still here, so nothing can be timed.");
  return steps.sort((a, b) => a - b)[steps.length >> 1];
}

/** Work was given up because it took too long. */
export class TimedOut extends Error {}

/** Settles as `work` does, or rejects after `ms`, which may be Infinity. The work itself is not stopped. */
export function withTimeout<T>(work: Promise<T>, ms: number, what: string, clock: Clock = realClock): Promise<T> {
  if (!Number.isFinite(ms)) return work;
  return new Promise((resolve, reject) => {
    const cancel = clock.alarm(ms, () => reject(new TimedOut(`${what} took more than ${ms / 1000} s.`)));
    work.finally(cancel).then(resolve, reject);
  });
}

/** Settles as `work` does, or rejects with the signal's reason. The work itself is not stopped. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal?.reason);
    if (signal?.aborted) onAbort();
    signal?.addEventListener("abort", onAbort);
    work.finally(() => signal?.removeEventListener("abort", onAbort)).then(resolve, reject);
  });
}

import { realClock } from "../measure/clock.ts";
import { openTurns } from "./turns.ts";

/** Decides when each run starts, and is told when it ends. */
export interface Pacer {
  /** Resolves when a run may start, with the time to count it from if that is not now. */
  before(run: number): Promise<number | undefined>;
  /** A reply is in hand. */
  replied?(): void;
  /** Awaited before the next run. */
  after?(): Promise<void>;
  close(): void;
}

/** Timers are late by up to this many ms, so the last of a wait is spent in turns of the event loop. */
const TIMER_SLACK = 5;

/** Run `n` is due at `n / rate` seconds. One that is held up by an earlier one still counts from then. */
export function fixedRate(rate: number): Pacer {
  const turns = openTurns();
  let origin: number | undefined;
  return {
    async before(run) {
      origin ??= performance.now();
      const intended = origin + (run * 1000) / rate;
      const rest = intended - performance.now() - TIMER_SLACK;
      if (rest > 1) await realClock.sleep(rest);
      while (performance.now() < intended) await turns.next();
      return intended;
    },
    close: turns.close,
  };
}

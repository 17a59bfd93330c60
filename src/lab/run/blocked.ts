import { realClock, timerResolution } from "../measure/clock.ts";
import type { Blocked } from "../results/format.ts";
import { estimate, mean } from "../statistics/index.ts";
import type { Pacer } from "./pacing.ts";
import { openTurns, type Turns } from "./turns.ts";

const IDLE_TURNS = 100;
const GROUPS = 7;

/** The median of the means of a few groups: the means cancel the timer's rounding, and the median a stray stall. */
function typical(values: readonly number[]): number {
  const groups = Math.min(GROUPS, values.length);
  const means = Array.from({ length: groups }, (_, group) =>
    mean(values.filter((_, index) => index % groups === group)),
  );
  return estimate(means).value;
}

/** What a turn of the event loop costs with nothing else to do: the least of a few means, in case one is disturbed. */
async function idleTurn(turns: Turns): Promise<number> {
  let least = Number.POSITIVE_INFINITY;
  for (let attempt = 0; attempt < 3; attempt++) {
    const from = performance.now();
    for (let i = 0; i < IDLE_TURNS; i++) await turns.next();
    least = Math.min(least, (performance.now() - from) / IDLE_TURNS);
  }
  return least;
}

/**
 * Measures how long round trips keep this thread from other work, alike for every method. A loop, the heartbeat, reads
 * the clock in each turn of the event loop, and a long gap between two beats is time that the thread was held. Unlike a
 * timer around a call, this sees the engine's deserializing and a link's spinning. The heartbeat slows the round trips
 * down, so `run` makes some whose times are not kept.
 */
export async function measureBlocked(trips: number, run: (pacer: Pacer) => Promise<unknown>): Promise<Blocked> {
  const turns = openTurns();
  const idle = await idleTurn(turns);
  const late = Math.max(10 * idle, 2 * timerResolution(realClock));
  const waiting: (() => void)[] = [];
  const nextBeat = (): Promise<void> => new Promise((resolve) => waiting.push(resolve));
  let beating = true;
  let inFlight = 0;
  /** Whether a send or an arrival fell since the last beat. Such a gap counts however short it is. */
  let worked = false;
  let total = 0;
  let longest = 0;
  const totals: number[] = [];

  async function beat(): Promise<void> {
    for (let previous = performance.now(); beating; ) {
      await turns.next();
      const now = performance.now();
      const gap = now - previous;
      previous = now;
      if (worked || (inFlight > 0 && gap > late)) {
        total += gap - idle;
        longest = Math.max(longest, gap - idle);
      }
      worked = false;
      while (waiting.length > 0) waiting.shift()?.();
    }
  }

  const heartbeat = beat();
  try {
    await run({
      async before() {
        await nextBeat();
        worked = true;
        inFlight++;
        return undefined;
      },
      replied() {
        worked = true;
      },
      async after() {
        await nextBeat();
        inFlight--;
        totals.push(total);
        total = 0;
      },
      close() {
        beating = false;
      },
    });
  } finally {
    beating = false;
    await heartbeat;
    turns.close();
  }
  return { mean: Math.max(0, (typical(totals) * totals.length) / trips), longest, samples: trips };
}

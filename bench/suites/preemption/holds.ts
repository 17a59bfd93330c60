import { realClock } from "../../../src/lab/measure/index.ts";
import { openTurns } from "../../../src/lab/run/turns.ts";
import { SAMPLES_NEEDED } from "../../../src/lab/statistics/index.ts";
import type { Bundle, Work } from "../../../src/lab/suites/preemption/slowdown.ts";
import { createScheduler } from "../../../src/scheduler/index.ts";
import { type Amount, type Timed, timed } from "../cases.ts";

/** The longest that a hold may be, and how long a work runs before its holds count, in ms. */
const LIMIT = 15;
const WARM_UP = 2000;

/** A shorter gap holds no round, and would thin out the tail. */
const IDLE_GAP = 1;

/** The garbage collector's pauses so far, where the engine tells of them, which only Node does. */
function watchCollector(): (() => Promise<PerformanceEntry[]>) | undefined {
  if (!PerformanceObserver.supportedEntryTypes.includes("gc")) return undefined;
  const pauses: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => pauses.push(...list.getEntries()));
  observer.observe({ entryTypes: ["gc"] });
  return async () => {
    // The entries come a turn or two late.
    await realClock.sleep(10);
    observer.disconnect();
    return pauses;
  };
}

/** How long other tasks wait while a work runs again and again. */
export async function measureHolds(
  bundle: Bundle,
  { name, entry, args }: Work,
): Promise<{ hold: Timed; longest?: Amount }> {
  const scheduler = createScheduler();
  for (const end = realClock.now() + WARM_UP; realClock.now() < end; ) await scheduler.run(bundle[entry], args);
  const collected = watchCollector();
  const holds: Array<[start: number, end: number]> = [];
  let running = true;
  async function watchTurns(): Promise<void> {
    const turns = openTurns();
    for (let last = realClock.now(); running; ) {
      await turns.next();
      const now = realClock.now();
      if (now - last > IDLE_GAP) holds.push([last, now]);
      last = now;
    }
    turns.close();
  }
  const watching = watchTurns();
  try {
    while (holds.length < SAMPLES_NEEDED.p99) await scheduler.run(bundle[entry], args);
  } finally {
    running = false;
    await watching;
  }
  const lengths = holds.map(([start, end]) => end - start);
  const pauses = await collected?.();
  const hold = timed(`${name}, a hold`, lengths);
  if (!pauses) return { hold };
  const paused = ([start, end]: number[]): number =>
    pauses.reduce((sum, { startTime, duration }) => sum + (startTime >= start && startTime < end ? duration : 0), 0);
  const value = Math.max(...holds.map((span, i) => lengths[i] - paused(span)));
  return { hold, longest: { name: `${name}, the longest less collection`, value, unit: "ms", limit: LIMIT } };
}

import type { Entry } from "../plan/types.ts";
import { BLOCKS_NEEDED, SAMPLES_NEEDED } from "../statistics/index.ts";

/** The rounds of a pass. In each, every method gets one block. */
const ROUNDS = 24;

/** The fewest runs in a block where there is no barrier. Workers do wait for each other at the end of each block. */
const FREE_RUNS = 10;

const LEAD_INS_PER_WARM_UP = 12;

/** For each method of a quick entry, in ms. */
const QUICK = { timeBox: 200, warmUp: 25 };

/** How an entry's runs are spread over passes, rounds and time. Times are in ms, for one pass. */
export interface Schedule {
  passes: number;
  warmUp: number;
  /** The most of a block that goes to unrecorded runs, if its recorded ones leave time. */
  leadIn: number;
  /** Infinity where all runs are made. */
  timeBox: number;
  minRounds: number;
  maxRounds: number;
  /** The time for one method's block. */
  block: number;
  /** The fewest and the most runs that each worker makes in a round's block. */
  runsIn(round: number): [least: number, most: number];
}

/** Plans an entry for `methods` methods. A time box never cuts a method below 10 round trips. */
export function scheduleOf(entry: Entry, methods: number, quick: boolean): Schedule {
  const passes = quick ? 1 : entry.repeats + 1;
  const asked = entry.timeBox / passes || Number.POSITIVE_INFINITY;
  const timeBox = quick ? Math.min(asked, QUICK.timeBox * methods) : asked;
  const leastRuns = Math.ceil(SAMPLES_NEEDED.p50 / entry.workerAmount);
  const runs = quick ? Math.max(entry.runs, leastRuns) : entry.runs;
  const free = entry.rate > 0 || (!entry.barrier && entry.workerAmount > 1);
  const blocks = free ? Math.max(1, Math.floor(runs / FREE_RUNS)) : runs;
  // At a fixed rate, each block starts on time, which hides how late the last one was. So there are as few as can be.
  const maxRounds = Math.min(blocks, entry.rate > 0 ? BLOCKS_NEEDED : ROUNDS);
  const boxed = Number.isFinite(timeBox);
  const minRounds = Math.min(maxRounds, boxed ? Math.max(leastRuns, quick ? 1 : BLOCKS_NEEDED) : maxRounds);
  const warmUp = quick ? Math.min(entry.warmUp, QUICK.warmUp) : entry.warmUp;
  return {
    passes,
    warmUp,
    leadIn: warmUp / LEAD_INS_PER_WARM_UP,
    timeBox,
    minRounds,
    maxRounds,
    block: timeBox / methods / maxRounds,
    runsIn(round) {
      const share = Math.floor((runs * (round + 1)) / maxRounds) - Math.floor((runs * round) / maxRounds);
      return [Math.min(share, Math.ceil(leastRuns / minRounds)), share];
    },
  };
}

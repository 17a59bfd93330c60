import { realClock, timerResolution } from "../../measure/index.ts";
import { mean, median, Random } from "../../statistics/index.ts";
import { launchTrial } from "./launch.ts";
import type { Pattern } from "./patterns.ts";
import type { LoadResult, TrialOrder, TrialResult, Way } from "./trial/protocol.ts";

/** What to measure. */
export interface RoundOptions {
  /** Some of `PATTERNS`, in its order. Loads before a chosen one are still sent, so that the worker is equally warm. */
  patterns: readonly Pattern[];
  ways: readonly Way[];
  /** Where a trial's files are. */
  folder: URL;
  rounds: number;
  /** No round begins after this many ms. */
  timeBox?: number;
  /** For the order of the ways. */
  seed: number;
  /** Lets a page read its CPU time: see `TrialOrder`. */
  cpuUrl?: string;
  signal?: AbortSignal;
  onProgress?(fraction: number): void;
}

/** One way's figure in each round, in ms. */
export interface WayRounds {
  name: string;
  transport?: string;
  rounds: number[];
}

/** A pattern's figures. It has no ways if it was skipped. */
export interface PatternResult {
  pattern: Pattern;
  ways: WayRounds[];
  skipped?: string;
}

/** The rounds of a full run, which are enough for intervals, and those of a quick one. */
export const ROUNDS = { full: 7, quick: 3 } as const;

/** A trial takes about three seconds. */
const TRIAL_TIMEOUT = 25_000;

/** In ms. A clock with longer steps would round a median to one of them, so the mean is taken. */
const MEDIAN_STEP = 0.01;

/** In ms. A clock with longer steps cannot hold a handler to half a millisecond. */
const HANDLER_STEP = 0.05;

/** A pattern's figure in one trial, where the clock moves in steps of `step` ms. */
export function figureOf({ figure, load }: Pattern, trial: TrialResult, step: number): number {
  if (figure === "start") return trial.start;
  const { times, cpu } = trial.loads[load] as LoadResult;
  if (figure === "cpu") return cpu as number;
  return step <= MEDIAN_STEP ? median(times) : mean(times);
}

function reasonToSkip({ figure, load }: Pattern, step: number, cpuUrl?: string): string | undefined {
  if (figure === "cpu" && typeof document !== "undefined" && !cpuUrl) return "A page cannot read its CPU time.";
  if (load === "handler" && step > HANDLER_STEP) return "This clock is too coarse to time the handler.";
  return undefined;
}

/** Runs a trial within the time-out. Its failure names the way. */
async function watchedTrial(order: TrialOrder, { folder, signal }: RoundOptions): Promise<TrialResult> {
  const timeout = AbortSignal.timeout(TRIAL_TIMEOUT);
  try {
    return await launchTrial(order, folder, signal ? AbortSignal.any([signal, timeout]) : timeout);
  } catch (cause) {
    const reason = timeout.aborted ? `It took over ${TRIAL_TIMEOUT / 1000} s.` : (cause as Error).message;
    throw new Error(`The trial of ${order.way.name} failed. ${reason}`, { cause });
  }
}

/** Runs rounds with one trial of each way, in shuffled order, so that a slow spell falls on all ways alike. */
export async function measurePatterns(options: RoundOptions): Promise<PatternResult[]> {
  const { ways, rounds, cpuUrl } = options;
  const step = timerResolution(realClock);
  const results = options.patterns.map((pattern): PatternResult => {
    const skipped = reasonToSkip(pattern, step, cpuUrl);
    return { pattern, skipped, ways: skipped ? [] : ways.map(({ name }) => ({ name, rounds: [] })) };
  });
  const measured = results.filter(({ skipped }) => !skipped);
  const lastLoad = measured.at(-1)?.pattern.load;
  if (!lastLoad) return results;
  const random = new Random(options.seed);
  const end = realClock.now() + (options.timeBox || Number.POSITIVE_INFINITY);
  let trials = 0;

  for (let round = 0; round < rounds; round++) {
    for (const way of random.shuffled(ways)) {
      const trial = await watchedTrial({ way, lastLoad, cpuUrl }, options);
      for (const result of measured) {
        const own = result.ways[ways.indexOf(way)];
        own.rounds.push(figureOf(result.pattern, trial, step));
        own.transport = trial.transport;
      }
      options.onProgress?.(++trials / (rounds * ways.length));
    }
    if (realClock.now() >= end) break;
  }
  return results;
}

import type { MeasureOptions } from "../src/lab/measure/index.ts";
import type { Comparison, Estimate, Percentiles } from "../src/lab/statistics/index.ts";

/** Where benchmarks run. */
export type Engine = "node" | "chromium" | "firefox" | "webkit";

/** How the trials of the app patterns are run. */
export interface Trials {
  /** The URL of the lab's files for a trial. */
  folder: string;
  /** The URL of the folder with another build's way, which exists if one was asked for. */
  against: string;
  /** The names of the ways to run. */
  ways: string[];
  rounds?: number;
  /** Where a page reads its CPU time. */
  cpuUrl?: string;
}

/** What a case is told of the run that it is part of. */
export interface Context {
  engine: Engine;
  quick: boolean;
  seed: number;
  /** The names of the suite's cases that this run has chosen. */
  cases: string[];
  trials: Trials;
  /** The share of one core that this engine's JavaScript process uses over the next `ms`, where that can be read. */
  cpuShare(ms: number): Promise<number | undefined>;
}

/** One contender's time for each operation, in milliseconds, and how the first contender stands against it. */
export interface Timing {
  name: string;
  transport?: string;
  time: Estimate;
  percentiles: Percentiles;
  batch: number;
  blocks: number[];
  speedUp?: Comparison;
  /** The least speed-up that meets the target. */
  target?: number;
}

/** A figure that is no time. */
export interface Amount {
  name: string;
  value: number;
  unit: "bytes" | "cores";
  /** The most that meets the target. */
  limit?: number;
}

/** What a case found, or why it found nothing. */
export interface Findings {
  timings?: Timing[];
  /** The timer's step, in milliseconds. */
  resolution?: number;
  amounts?: Amount[];
  skipped?: string;
  error?: string;
}

/** One row of a table. */
export interface Case {
  name: string;
  run(context: Context): Promise<Findings>;
}

/** Cases that belong together. Each suite gets a new process or browser, so no suite colours another. */
export interface Suite {
  name: string;
  about: string;
  /** Runs the whole engine on one core. */
  pinned?: boolean;
  /** Why browsers cannot run it. */
  nodeOnly?: string;
  cases: Case[];
}

/** A finished case. */
export interface Row extends Findings {
  engine: Engine;
  suite: string;
  name: string;
}

/** What the host asks of one process or page. */
export interface Order extends Omit<Context, "cpuShare"> {
  suite: string;
}

/** Engine options for a case that deserves about `timeBox` milliseconds in a full run. */
export function budget({ quick, seed }: Context, timeBox: number): MeasureOptions {
  // No shorter warm-up will do: on two cores, the compiler's threads compete with the two being measured.
  const warmUp = 200;
  return quick ? { seed, timeBox: timeBox / 4, warmUp, block: 10 } : { seed, timeBox, warmUp };
}

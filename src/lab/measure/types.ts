import type { Failure } from "../results/format.ts";
import type { Estimate, Percentiles } from "../statistics/index.ts";
import type { BlockPlan } from "./block.ts";
import type { Clock } from "./clock.ts";

/** One of the ways of doing some work that are timed against each other. */
export interface Variant<Input> {
  name: string;
  /** Does the work once. Timed from the call until its result, or promised result, is in hand. */
  run(input: Input): unknown;
  /** Rejects if a run may never end, as when its worker has crashed. */
  failed?: Promise<never>;
}

/** A variant that runs and times a whole block itself. */
export interface BlockVariant {
  name: string;
  /** The most runs that one sample may hold. Read before each block. */
  readonly maxBatch: number;
  /** Gives the block's samples, in milliseconds for each run. There is no `round` during the warm-up. */
  runBlock(plan: BlockPlan, expected: number, round?: number): Promise<number[]>;
}

/** The work that all variants do. */
export interface Workload<Input> {
  /** Gives the input of one run. Never timed. */
  next(): Input;
  /** Throws if `output` is wrong. Sees the last run of every block, outside the timed part. */
  check(input: Input, output: unknown): void;
  /** Checks every run instead, inside the timed part. For checks that cost next to nothing. */
  checkEveryRun?: boolean;
  /**
   * Set where an input serves once only (random keys): the most inputs to hold in memory at a time.
   * Otherwise two inputs take turns.
   */
  singleUse?: { atMost: number };
  /** How many operations one run stands for; times are given for each operation. Default 1. */
  operations?: number;
  /** Milliseconds of rest before every run, not timed. Such runs are never batched. */
  pause?: number;
}

/** How long and how finely to measure. Times are in milliseconds. */
export interface MeasureOptions {
  /** Decides the order of variants in each round. Default 1. */
  seed?: number;
  /** No new round starts after this long, once `minRounds` are done. Default 1,000. */
  timeBox?: number;
  /** Default 6, the fewest that give an interval. */
  minRounds?: number;
  /** Default 1,000. */
  maxRounds?: number;
  /** For each variant. Default 100. */
  warmUp?: number;
  /** The length of a block, which holds at least one run. Default 20. */
  block?: number;
  /** Ends a block after this many runs, if that comes first. */
  maxRunsPerBlock?: number;
  /** Runs are batched until a sample spans this many steps of the timer. Default 20. */
  stepsPerSample?: number;
  /** Rest before each block, in which the last variant's threads stop spinning. Default 3. */
  gap?: number;
  /** The longest that one block may take, or Infinity. Default 30,000. */
  timeout?: number;
  /** Stops the measurement before its next block. */
  signal?: AbortSignal;
  /** Called between blocks, with a fraction from 0 to 1. */
  onProgress?(fraction: number): void;
  /** If given, a variant that fails is reported here and left out of the measurement, and the others go on. */
  onFailure?(failure: Failure): void;
  clock?: Clock;
}

/** One variant's figures, in milliseconds for each operation. */
export interface VariantResult {
  name: string;
  /** The mean time in each round. Two variants' blocks pair up by index. */
  blocks: number[];
  /** The median of `blocks`. */
  time: Estimate;
  /** The most runs in one sample. Above 1, `percentiles` describe means of that many runs, and understate the tail. */
  batch: number;
  percentiles: Percentiles;
}

/** What a measurement found. Plain data. */
export interface Measurement {
  seed: number;
  /** The measured step of the timer, in milliseconds. */
  resolution: number;
  rounds: number;
  /** In the order given. */
  variants: VariantResult[];
}

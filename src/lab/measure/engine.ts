import type { Failure } from "../results/format.ts";
import { BLOCKS_NEEDED, type Comparison, compare, estimate, mean, percentiles, Random } from "../statistics/index.ts";
import { BlockRunner } from "./block.ts";
import { realClock, TimedOut, timerResolution, withTimeout } from "./clock.ts";
import type { BlockVariant, Measurement, MeasureOptions, Variant, VariantResult, Workload } from "./types.ts";

/** A sample spans at least this many steps of the timer, which holds its rounding error to 5%. */
const STEPS_PER_SAMPLE = 20;

/** What the engine knows of one variant so far. */
interface Timings {
  variant: BlockVariant;
  /** One run's milliseconds in the fastest block. Blocks are sized by this, so that one stall does not shape the next. */
  fastest: number;
  batch: number;
  /** Those of each round. */
  samples: number[][];
}

function summarise({ variant, batch, samples }: Timings): VariantResult {
  const blocks = samples.map((block) => mean(block));
  return { name: variant.name, blocks, time: estimate(blocks), batch, percentiles: percentiles(samples.flat()) };
}

/** The record of what went wrong with the variant or entry of this name. */
export function failureOf(name: string, error: unknown): Failure {
  const reason = error instanceof Error ? error.message : String(error);
  return { name, status: error instanceof TimedOut ? "timed out" : "failed", reason };
}

/**
 * Times variants on one workload. Each warms up; then every round gives each one block, in seeded random order,
 * so that a machine that changes speed treats all alike. A variant fails if it throws, gives a wrong result or
 * exceeds the time-out. Without `onFailure`, that rejects, naming the variant.
 */
export async function measure<Input>(
  variants: readonly Variant<Input>[],
  workload: Workload<Input>,
  options: MeasureOptions = {},
): Promise<Measurement> {
  const runner = new BlockRunner(workload, options.clock ?? realClock);
  const operations = workload.operations ?? 1;
  const blockVariants = variants.map(
    (variant): BlockVariant => ({
      name: variant.name,
      maxBatch: runner.maxBatch,
      runBlock(plan, expected) {
        const running = runner.run(variant, { ...plan, leadIn: plan.leadIn && !workload.pause }, expected);
        return variant.failed ? Promise.race([running, variant.failed]) : running;
      },
    }),
  );
  return measureBlocks(blockVariants, { ...options, operations });
}

/** As `measure`, for variants that time their own blocks, such as several workers at once. */
export async function measureBlocks(
  variants: readonly BlockVariant[],
  options: MeasureOptions & { operations?: number } = {},
): Promise<Measurement> {
  const { stepsPerSample = STEPS_PER_SAMPLE, operations = 1 } = options;
  const { seed = 1, timeBox = 1000, minRounds = BLOCKS_NEEDED, maxRounds = 1000, warmUp = 100 } = options;
  const { block = 20, maxRunsPerBlock: maxRuns = Number.POSITIVE_INFINITY, gap = 3, timeout = 30_000 } = options;
  const { clock = realClock, signal, onProgress, onFailure } = options;
  if ((variants.length === 0 && !onFailure) || new Set(variants.map(({ name }) => name)).size < variants.length) {
    throw new RangeError("A measurement needs at least one variant, each with a name of its own.");
  }
  const random = new Random(seed);
  const resolution = timerResolution(clock);
  /** The variants that have not failed. */
  let working = variants.map(
    (variant): Timings => ({ variant, fastest: Number.POSITIVE_INFINITY, batch: 1, samples: [] }),
  );

  /** Runs one block, and keeps its samples if it belongs to a round. */
  async function runBlock(timings: Timings, round?: number): Promise<void> {
    signal?.throwIfAborted();
    await clock.sleep(gap);
    const { variant, fastest } = timings;
    // All get a lead-in or none does, since a block without one starts with a wake-up.
    const leadIn = working.some((other) => other.fastest < block / 4);
    const batch = Math.min(Math.max(1, Math.ceil((stepsPerSample * resolution) / fastest)), variant.maxBatch, maxRuns);
    try {
      const running = variant.runBlock({ batch, duration: block, maxRuns, leadIn }, fastest, round);
      const samples = await withTimeout(running, timeout, "A block", clock);
      // A block that the timer did not see took less than one step.
      timings.fastest = Math.min(fastest, Math.max(0, mean(samples)) || resolution / (samples.length * batch));
      timings.batch = batch;
      if (round !== undefined) timings.samples.push(samples.map((time) => time / operations));
    } catch (cause) {
      signal?.throwIfAborted();
      const failure = failureOf(variant.name, cause);
      if (!onFailure) throw new Error(`${failure.name}: ${failure.reason}`, { cause });
      working = working.filter((other) => other !== timings);
      onFailure(failure);
    }
  }

  for (const timings of random.shuffled(working)) {
    onProgress?.(0);
    const end = clock.now() + warmUp;
    do {
      await runBlock(timings);
    } while (clock.now() < end && working.includes(timings));
  }

  const start = clock.now();
  let rounds = 0;
  const fraction = (): number =>
    Math.min(1, Math.max(rounds / maxRounds, Math.min(rounds / minRounds, (clock.now() - start) / timeBox || 0)));
  do {
    for (const timings of random.shuffled(working)) {
      await runBlock(timings, rounds);
      onProgress?.(fraction());
    }
    rounds++;
  } while (working.length > 0 && rounds < maxRounds && (rounds < minRounds || clock.now() - start < timeBox));

  return { seed, resolution, rounds, variants: working.map(summarise) };
}

/** One variant's figures, by name. */
export function resultOf(measurement: Measurement, name: string): VariantResult {
  const result = measurement.variants.find((variant) => variant.name === name);
  if (!result) throw new RangeError(`No variant named "${name}" was measured.`);
  return result;
}

/** How many times as fast `subject` was as `rival`. */
export function speedUp(measurement: Measurement, subject: string, rival: string): Comparison {
  return compare(resultOf(measurement, subject).blocks, resultOf(measurement, rival).blocks);
}

import { BLOCKS_NEEDED, type Comparison, compare, estimate, percentiles, Random } from "../statistics/index.ts";
import { BlockRunner } from "./block.ts";
import { realClock, timerResolution, withTimeout } from "./clock.ts";
import type { BlockVariant, Measurement, MeasureOptions, Variant, VariantResult, Workload } from "./types.ts";

/** A sample spans at least this many steps of the timer, which holds its rounding error to 5%. */
const STEPS_PER_SAMPLE = 20;

/** What the engine knows of one variant so far. */
interface Lane {
  variant: BlockVariant;
  /** One run's milliseconds in the fastest block. Blocks are sized by this, so that one stall does not shape the next. */
  fastest: number;
  batch: number;
  blocks: number[];
  samples: number[][];
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function summarise({ variant, blocks, batch, samples }: Lane): VariantResult {
  return { name: variant.name, blocks, time: estimate(blocks), batch, percentiles: percentiles(samples.flat()) };
}

/**
 * Times variants on one workload. Each warms up; then every round gives each one block, in seeded random order,
 * so that a machine that changes speed treats all alike. Rejects, naming the variant, if one throws, gives a
 * wrong result or exceeds the time-out.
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
      runBlock: (plan, expected) => runner.run(variant, { ...plan, leadIn: plan.leadIn && !workload.pause }, expected),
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
  const { block = 20, maxRunsPerBlock = Number.POSITIVE_INFINITY, gap = 3, timeout = 30_000 } = options;
  const clock = options.clock ?? realClock;
  if (variants.length === 0 || new Set(variants.map(({ name }) => name)).size < variants.length) {
    throw new RangeError("A measurement needs at least one variant, each with a name of its own.");
  }
  const random = new Random(seed);
  const resolution = timerResolution(clock);
  const lanes = variants.map(
    (variant): Lane => ({ variant, fastest: Number.POSITIVE_INFINITY, batch: 1, blocks: [], samples: [] }),
  );

  async function runBlock(lane: Lane, round?: number): Promise<number[]> {
    options.signal?.throwIfAborted();
    await clock.sleep(gap);
    // All get a lead-in or none does, since a block without one starts with a wake-up.
    const leadIn = lanes.some(({ fastest }) => fastest < block / 4);
    const needed = Math.max(1, Math.ceil((stepsPerSample * resolution) / lane.fastest));
    lane.batch = Math.min(needed, lane.variant.maxBatch, maxRunsPerBlock);
    const plan = { batch: lane.batch, duration: block, maxRuns: maxRunsPerBlock, leadIn };
    try {
      const running = lane.variant.runBlock(plan, lane.fastest, round);
      const samples = await (Number.isFinite(timeout) ? withTimeout(running, timeout, "A block", clock) : running);
      // A block that the timer did not see took less than one step.
      lane.fastest = Math.min(lane.fastest, Math.max(0, mean(samples)) || resolution / (samples.length * lane.batch));
      return samples;
    } catch (cause) {
      throw new Error(`${lane.variant.name}: ${cause instanceof Error ? cause.message : cause}`, { cause });
    }
  }

  for (const lane of random.shuffled(lanes)) {
    options.onProgress?.({ phase: "warm-up", variant: lane.variant.name, fraction: 0 });
    const end = clock.now() + warmUp;
    do {
      await runBlock(lane);
    } while (clock.now() < end);
  }

  const start = clock.now();
  let rounds = 0;
  const fraction = (): number =>
    Math.min(1, Math.max(rounds / maxRounds, Math.min(rounds / minRounds, (clock.now() - start) / timeBox || 0)));
  do {
    for (const lane of random.shuffled(lanes)) {
      const samples = (await runBlock(lane, rounds)).map((time) => time / operations);
      lane.samples.push(samples);
      lane.blocks.push(mean(samples));
      options.onBlock?.(lane.variant.name, rounds, samples, lane.batch);
      options.onProgress?.({ phase: "measure", variant: lane.variant.name, fraction: fraction() });
    }
    rounds++;
  } while (rounds < maxRounds && (rounds < minRounds || clock.now() - start < timeBox));

  return { seed, resolution, rounds, variants: lanes.map(summarise) };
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

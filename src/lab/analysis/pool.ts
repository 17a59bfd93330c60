import { compare, type Estimate, estimate, MARGIN, SAMPLES_NEEDED, timeRatio } from "../statistics/index.ts";
import type { Series } from "./model.ts";

/** Whether there are enough round trips for a median. */
export function hasMedian({ percentiles, blocks }: Series): boolean {
  return percentiles.count >= SAMPLES_NEEDED.p50 && blocks.length > 0;
}

/** The blocks of several runs of one thing. */
export function blocksOf(runs: readonly Series[]): number[] {
  return runs.flatMap(({ blocks }) => blocks);
}

/** The median block of several runs of one thing. */
export function timeOf(runs: readonly Series[]): Estimate {
  return estimate(blocksOf(runs));
}

/** 1 if a ratio is clearly above 1, -1 if clearly below, 0 if neither, `undefined` if it has no interval. */
export function direction(ratio: Estimate | undefined): 1 | -1 | 0 | undefined {
  if (!ratio?.interval) return undefined;
  return ratio.interval[0] > MARGIN ? 1 : ratio.interval[1] < 1 / MARGIN ? -1 : 0;
}

/** How many times as long `subject` takes as `base`, for blocks that pair up by index. */
export function pairedRatio(subject: readonly number[], base: readonly number[]): Estimate | undefined {
  if (subject.length !== base.length) return timeRatio(subject, base);
  if (!subject.some((time, block) => time > 0 && base[block] > 0)) return undefined;
  const { value, interval } = compare(base, subject);
  return { value, interval };
}

/** How many times as long `subject` takes as `base`: from the runs in which they were interleaved, if there are any. */
export function ratioOf(subject: readonly Series[], base: readonly Series[]): Estimate | undefined {
  const pairs = subject.flatMap((one) => {
    const other = one.session && base.find(({ session }) => session === one.session);
    const rounds = other ? Math.min(one.blocks.length, other.blocks.length) : 0;
    return other ? one.blocks.slice(0, rounds).map((time, round) => [time, other.blocks[round]]) : [];
  });
  if (pairs.length === 0) return timeRatio(blocksOf(subject), blocksOf(base));
  return pairedRatio(
    pairs.map(([time]) => time),
    pairs.map(([, time]) => time),
  );
}

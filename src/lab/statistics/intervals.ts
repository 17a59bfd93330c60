/** A figure, with its 95% confidence interval where there are enough blocks for one. */
export interface Estimate {
  value: number;
  interval?: [low: number, high: number];
}

/** How one method stands against another. */
export type Verdict = "faster" | "slower" | "no clear difference";

/** How many times as fast one method is as another. */
export interface Comparison extends Estimate {
  verdict: Verdict;
}

/** The fewest blocks that give a 95% interval. */
export const BLOCKS_NEEDED = 6;

/** Two copies of one method differ by a few percent through memory layout alone, so a verdict must clear this. */
export const MARGIN = 1.05;

/** How many of `count` sorted values can go from each end while the rest span the median 95% of the time, or -1. */
function spareAtEachEnd(count: number): number {
  // The binomial terms are kept as logarithms: 2^-count underflows past a thousand blocks.
  let logTerm = -count * Math.LN2;
  let tail = 0;
  for (let spare = 0; ; spare++) {
    tail += Math.exp(logTerm);
    if (tail > 0.025) return spare - 1;
    logTerm += Math.log((count - spare) / (spare + 1));
  }
}

/**
 * The median of one figure per block, with the sign test's interval. Timings are skewed and jump between
 * modes, so this assumes no distribution; and it is taken over blocks because neighbouring samples are not independent.
 */
export function estimate(blocks: readonly number[]): Estimate {
  if (blocks.length === 0) throw new RangeError("An estimate needs at least one block.");
  const sorted = Float64Array.from(blocks).sort();
  const last = sorted.length - 1;
  const value = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
  const spare = spareAtEachEnd(sorted.length);
  return spare < 0 ? { value } : { value, interval: [sorted[spare], sorted[last - spare]] };
}

/**
 * How many times as fast `subject` is as `rival`, given their times in the same rounds.
 * Dividing round by round cancels whatever slowed the whole machine during a round.
 */
export function compare(subject: readonly number[], rival: readonly number[]): Comparison {
  if (subject.length !== rival.length) {
    throw new RangeError(`Paired blocks must be equal in number, not ${subject.length} and ${rival.length}.`);
  }
  // A block that was over within one tick of the timer has no ratio.
  const logs = subject.map((time, round) => Math.log(rival[round] / time)).filter(Number.isFinite);
  if (logs.length === 0) throw new RangeError("No pair of blocks took long enough for the timer to see.");
  const { value, interval } = estimate(logs);
  if (!interval) return { value: Math.exp(value), verdict: "no clear difference" };
  const [low, high] = interval.map(Math.exp);
  const verdict = low > MARGIN ? "faster" : high < 1 / MARGIN ? "slower" : "no clear difference";
  return { value: Math.exp(value), interval: [low, high], verdict };
}

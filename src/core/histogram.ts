/** The spread of some durations, in ms. Percentiles are at most 5% high. All are 0 before the first sample. */
export interface Durations {
  /** The arithmetic mean. */
  readonly mean: number;
  /** The median. */
  readonly p50: number;
  /** The 99th percentile. */
  readonly p99: number;
  /** The longest. */
  readonly max: number;
}

/**
 * The buckets are logarithmic: there are `STEPS` for each factor of e, and bucket `MIDDLE` ends at 1 ms. Together they
 * reach from 45 ns to months.
 */
const STEPS = 21;
const MIDDLE = 210;

/** Counts durations in fixed memory. */
export interface Histogram {
  add(ms: number): void;
  read(): Durations;
}

/** Makes an empty histogram. */
export function createHistogram(): Histogram {
  const buckets = new Float64Array(700);
  let count = 0;
  // These are fields of an object, since V8 allocates whenever a non-integer is stored in a closure's variable.
  const all = { sum: 0, max: 0 };
  const percentile = (share: number): number => {
    let bucket = 0;
    for (let seen = buckets[0]; seen < count * share; seen += buckets[bucket]) bucket++;
    return Math.min(Math.exp((bucket - MIDDLE) / STEPS), all.max);
  };
  return {
    add(ms) {
      buckets[Math.min(Math.max(Math.ceil(Math.log(ms) * STEPS) + MIDDLE, 0), 699) || 0]++;
      count++;
      all.sum += ms;
      if (ms > all.max) all.max = ms;
    },
    read: () => ({ mean: all.sum / count || 0, p50: percentile(0.5), p99: percentile(0.99), max: all.max }),
  };
}

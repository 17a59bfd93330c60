import { type Percentiles, percentilesBy } from "./percentiles.ts";

/** The most samples that are kept one by one. */
export const EXACT_SAMPLES = 1_000_000;

/** A bucket is a 32-bit float without its lowest 12 bits, so it is at most 0.05% wide, and there are 2^20 at most. */
const DROPPED_BITS = 12;

const asFloat = new Float32Array(1);
const asBits = new Int32Array(asFloat.buffer);

/** Any number of samples in bounded memory: exact up to {@link EXACT_SAMPLES}, and within 0.05% beyond. */
export class Distribution {
  count = 0;
  readonly #samples: number[] = [];
  #sorted: Float64Array | undefined;
  readonly #buckets = new Map<number, { count: number; largest: number }>();

  add(value: number): void {
    this.#sorted = undefined;
    if (++this.count <= EXACT_SAMPLES) this.#samples.push(value);
    else this.#tally(value);
  }

  /** The sample of this rank, from 1 for the smallest. Past the exact limit, the largest sample of its bucket. */
  at(rank: number): number {
    if (this.count <= EXACT_SAMPLES) {
      this.#sorted ??= Float64Array.from(this.#samples).sort();
      return this.#sorted[rank - 1];
    }
    for (const sample of this.#samples.splice(0)) this.#tally(sample);
    const buckets = [...this.#buckets.values()].sort((a, b) => a.largest - b.largest);
    let index = 0;
    for (let seen = buckets[0].count; seen < rank; seen += buckets[index].count) index++;
    return buckets[index].largest;
  }

  percentiles(): Percentiles {
    return percentilesBy(this.count, (rank) => this.at(rank));
  }

  #tally(value: number): void {
    asFloat[0] = value;
    const key = asBits[0] >> DROPPED_BITS;
    const bucket = this.#buckets.get(key) ?? { count: 0, largest: value };
    bucket.count++;
    bucket.largest = Math.max(bucket.largest, value);
    this.#buckets.set(key, bucket);
  }
}

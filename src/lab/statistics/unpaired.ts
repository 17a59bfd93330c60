import { bisect, mean, sampleVariance } from "../libraries/simple-statistics.ts";
import type { Estimate } from "./intervals.ts";

/** The chance that Student's t with `freedom` degrees lies within ±tan(angle)·√freedom: a finite series. */
function centralChance(angle: number, freedom: number): number {
  const odd = freedom % 2 === 1;
  const cosine = Math.cos(angle);
  let term = odd ? cosine : 1;
  let sum = 0;
  for (let k = odd ? 3 : 2; k <= freedom; k += 2) {
    sum += term;
    term *= (cosine * cosine * (k - 1)) / k;
  }
  return odd ? ((angle + Math.sin(angle) * sum) * 2) / Math.PI : Math.sin(angle) * sum;
}

/** The value that Student's t exceeds in size with chance `risk`. `freedom` is a whole number from 1. */
export function studentLimit(risk: number, freedom: number): number {
  const angle = bisect((guess) => centralChance(guess, freedom) - (1 - risk), 0, Math.PI / 2, 100, 1e-12);
  return Math.tan(angle) * Math.sqrt(freedom);
}

/** Past this, more degrees of freedom change the limit by less than 1%. */
const MAX_FREEDOM = 1000;

/** The fewest blocks on each side for an interval of {@link timeRatio}. */
const UNPAIRED_BLOCKS_NEEDED = 3;

/**
 * How many times as long `subject` takes as `base`, for blocks that were not interleaved: the ratio of geometric
 * means, with Welch's 95% interval. Blocks that the timer did not see are left out; `undefined` if a side has no other.
 */
export function timeRatio(subject: readonly number[], base: readonly number[]): Estimate | undefined {
  const [a, b] = [subject, base].map((times) => times.filter((time) => time > 0).map(Math.log));
  if (a.length === 0 || b.length === 0) return undefined;
  const value = Math.exp(mean(a) - mean(b));
  if (Math.min(a.length, b.length) < UNPAIRED_BLOCKS_NEEDED) return { value };
  const [ofA, ofB] = [a, b].map((logs) => sampleVariance(logs) / logs.length);
  if (ofA + ofB === 0) return { value, interval: [value, value] };
  const freedom = (ofA + ofB) ** 2 / (ofA ** 2 / (a.length - 1) + ofB ** 2 / (b.length - 1));
  const limit = studentLimit(0.05, Math.min(MAX_FREEDOM, Math.floor(freedom + 1e-9)));
  const reach = Math.exp(limit * Math.sqrt(ofA + ofB));
  return { value, interval: [value / reach, value * reach] };
}

import type { Point } from "../results/format.ts";
import type { Estimate } from "../statistics/index.ts";

function threeDigits(value: number): string {
  return value >= 999.5 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);
}

/** Milliseconds as "412 ns", "61.0 µs", "3.20 ms" or "1.50 s"; a dash for a figure that was left out. */
export function formatTime(ms: number | undefined): string {
  if (ms === undefined) return "-";
  if (ms < 0.001) return `${threeDigits(ms * 1e6)} ns`;
  if (ms < 1) return `${threeDigits(ms * 1000)} µs`;
  return ms < 1000 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`;
}

/** An estimate as a point of a figure. */
export function pointOf(x: Point["x"], { value, interval }: Estimate): Point {
  return { x, y: value, interval };
}

/** A ratio with its interval, as "3.10× (2.90-3.40)". */
export function formatRatio({ value, interval }: Estimate): string {
  const digits = (ratio: number): string =>
    ratio < 0.1 ? ratio.toPrecision(2) : ratio < 1 ? ratio.toFixed(2) : threeDigits(ratio);
  return `${digits(value)}×${interval ? ` (${interval.map(digits).join("-")})` : ""}`;
}

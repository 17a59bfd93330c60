import { formatTime } from "../measure/format.ts";
import { formatBytes } from "../payloads/spec.ts";
import type { Estimate } from "../statistics/index.ts";

/** A value with its unit, in few digits. */
export function formatValue(value: number, unit = ""): string {
  if (unit === "bytes") return formatBytes(value);
  if (value === 0) return "0";
  if (unit !== "ms") return value.toLocaleString("en-US", { maximumSignificantDigits: value % 1 ? 3 : 15 });
  return `${value < 0 ? "-" : ""}${formatTime(Math.abs(value)).replace(/\.0+ |(\.\d*[1-9])0+ /, "$1 ")}`;
}

/** A time with its interval, as "61.0 µs (58.2 µs to 66.1 µs)". */
export function formatEstimate(time: Estimate | undefined): string {
  return formatTime(time?.value) + (time?.interval ? ` (${time.interval.map(formatTime).join(" to ")})` : "");
}

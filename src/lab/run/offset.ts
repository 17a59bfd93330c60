/** What is known of how far a worker's clock is ahead of this thread's: no less than `low`, no more than `high`. */
export interface Bounds {
  low: number;
  high: number;
}

const PINGS = 8;

/**
 * Asks a worker the time. Its answer was read between our question and its arrival, which bounds the offset from both
 * sides with no trust in `timeOrigin`.
 */
export async function calibrate(workerNow: () => Promise<number>): Promise<Bounds> {
  const bounds = { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY };
  for (let i = 0; i < PINGS; i++) {
    const asked = performance.now();
    const theirs = await workerNow();
    bounds.low = Math.max(bounds.low, theirs - performance.now());
    bounds.high = Math.min(bounds.high, theirs - asked);
  }
  return bounds;
}

/**
 * The offset for one segment, and how far it may be off. The segment's own round trips bound it too, since nothing
 * arrives before it is sent. They are the newer evidence, so they win where a clock has drifted since the calibration.
 */
export function offsetFrom(calibrated: Bounds, observed: Bounds): { offset: number; error: number } {
  const low = Math.max(calibrated.low, observed.low);
  const high = Math.min(calibrated.high, observed.high);
  const best = low <= high ? { low, high } : observed;
  return { offset: (best.low + best.high) / 2, error: Math.abs(best.high - best.low) / 2 };
}

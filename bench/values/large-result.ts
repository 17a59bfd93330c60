import { connect } from "../../src/index.ts";
import { realClock, startThread } from "../../src/lab/measure/index.ts";
import type { RowsApi } from "../workers/rows-worker.ts";

export const WAYS = ["Stretto", "postMessage"] as const;
export type Way = (typeof WAYS)[number];

/** A worker that has made rows, and sends them by either way. */
export interface RowSource {
  fetch(way: Way): Promise<unknown[]>;
  close(): Promise<void>;
}

export async function openRows(count: number, seed: number): Promise<RowSource> {
  const thread = startThread(new URL("./rows-worker.mjs", import.meta.url), "rows");
  const link = connect<RowsApi>(thread.worker);
  let take: ((rows: unknown[]) => void) | undefined;
  thread.listen((rows: unknown[]) => take?.(rows));
  // No call is pending while the rows come by postMessage.
  link.ref();
  await link.call.make(count, seed);
  const byMessage = (): Promise<unknown[]> =>
    new Promise<unknown[]>((resolve) => {
      take = resolve;
      thread.post("rows");
    }).finally(() => {
      take = undefined;
    });
  return { fetch: (way) => (way === "Stretto" ? link.call.rows() : byMessage()), close: link.close };
}

/** Does some work while a timer ticks, and gives the longest gap between two ticks, in milliseconds. */
export async function withLongestHold<Result>(
  work: () => Promise<Result>,
): Promise<{ result: Result; total: number; hold: number }> {
  const from = performance.now();
  let last = from;
  let hold = 0;
  const ticker = setInterval(() => {
    hold = Math.max(hold, performance.now() - last);
    last = performance.now();
  }, 1);
  const result = await work();
  const total = performance.now() - from;
  await realClock.sleep(20);
  clearInterval(ticker);
  return { result, total, hold };
}

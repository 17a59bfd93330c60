import { withLinkWorker } from "./link.ts";

/** The ways in which a large result is fetched. */
export const WAYS = ["Stretto", "postMessage"] as const;

/** One of {@link WAYS}. */
export type Way = (typeof WAYS)[number];

/** Has a new worker make rows, and gives `work` a function that fetches them by either way. */
export function withRows<Result>(
  count: number,
  seed: number,
  work: (fetchRows: (way: Way) => Promise<unknown[]>) => Promise<Result>,
): Promise<Result> {
  return withLinkWorker(async (link, thread) => {
    let take: ((rows: unknown[]) => void) | undefined;
    thread.listen((rows: unknown[]) => {
      take?.(rows);
      take = undefined;
    });
    // No call is pending while the rows come by postMessage, so nothing else would keep Node alive.
    link.ref();
    await link.call.makeRows(count, seed);
    const byMessage = (): Promise<unknown[]> =>
      new Promise((resolve) => {
        take = resolve;
        thread.post("rows");
      });
    return work((way) => (way === "Stretto" ? link.call.rows() : byMessage()));
  });
}

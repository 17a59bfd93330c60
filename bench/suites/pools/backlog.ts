import { withTimeout } from "../../../src/lab/measure/index.ts";
import { type Amount, type Findings, type SuiteContext, type Timed, timed } from "../cases.ts";
import { type AnyPool, withPools } from "./contenders.ts";
import { checkSums, submitSums } from "./jobs.ts";
import { SIZE } from "./open.ts";

const COUNTS = [15_625, 62_500, 250_000, 1_000_000];

/** A rival that takes longer than this (ms) is capped: four times the calls would take it 4 to 16 times as long. */
const PATIENCE = 1200;

/** The queue counts as linear if four times the calls cost each at most this much more. Quadratic would be 4. */
const LINEAR = 1.5;

/** What each of `count` queued calls cost. */
interface Cost {
  count: number;
  ms: number;
  bytes: number;
}

async function costOf(pool: AnyPool, count: number): Promise<Cost> {
  globalThis.gc?.();
  const heap = process.memoryUsage().heapUsed;
  const start = performance.now();
  const replies = submitSums(pool, count);
  const submitted = performance.now();
  // Read before the event loop turns, while every call is still queued. The collection is not timed.
  globalThis.gc?.();
  const bytes = (process.memoryUsage().heapUsed - heap) / count;
  const resumed = performance.now();
  const sums = await withTimeout(Promise.all(replies), 60_000, `${pool.name}'s queue`);
  const ms = (performance.now() - resumed + submitted - start) / count;
  checkSums(sums, count);
  return { count, ms, bytes };
}

/** The time and heap of each queued call, at growing lengths. Each is run once, and the last two are shown. */
export function backlog({ quick }: SuiteContext): Promise<Findings> {
  return withPools({ size: SIZE }, async (pools) => {
    const costs = pools.map((): Cost[] => []);
    const counts = quick ? COUNTS.map((count) => Math.round(count / 16)) : COUNTS;
    for (const pool of pools) await costOf(pool, 2000);
    for (const count of counts) {
      for (const [index, pool] of pools.entries()) {
        const last = costs[index].at(-1);
        const isCapped = index > 0 && costs[index].length >= 2 && last && last.ms * last.count > PATIENCE;
        if (!isCapped) costs[index].push(await costOf(pool, count));
      }
    }
    const timings: Timed[] = [];
    const amounts: Amount[] = [];
    const [ourShort, ourLong] = costs[0].slice(-2);
    for (const [index, { name }] of pools.entries()) {
      const [short, long] = costs[index].slice(-2);
      const label = ({ count }: Cost): string => `${name} ${Math.round(count / 1000)}k`;
      const cap = long.count < ourLong.count ? " cap" : "";
      // Stretto's longest queue is set against its own shorter one, and against the longest that each rival got.
      timings.push(
        timed(label(short), [short.ms], index === 0 ? [ourLong.ms] : undefined, 1 / LINEAR),
        timed(label(long) + cap, [long.ms], index === 0 ? undefined : [ourLong.ms], 1),
      );
      const limit = index === 0 ? ourShort.bytes * LINEAR : undefined;
      amounts.push(
        { name: `${label(short)}, heap for each call`, value: short.bytes, unit: "bytes" },
        { name: `${label(long)}, heap for each call`, value: long.bytes, unit: "bytes", limit },
      );
    }
    return { timings, amounts };
  });
}

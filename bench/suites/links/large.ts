import { askNode } from "../../../src/lab/launcher/processes.ts";
import { realClock } from "../../../src/lab/measure/index.ts";
import { checkPayload } from "../../../src/lab/payloads/index.ts";
import { Random } from "../../../src/lab/statistics/index.ts";
import { rows } from "../calls/generators.ts";
import { type Case, type Findings, isV8, type Suite, type SuiteContext, skip, type Timed, timed } from "../cases.ts";
import { WAYS, type Way, withRows } from "./rows.ts";

/** So many rows are compared with a copy. A copy of them all would give the garbage collector twice the work. */
const CHECKED_ROWS = 5000;

/** Does some work while a timer ticks, and gives the longest gap between two ticks, in milliseconds. */
async function withLongestHold<Result>(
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

function bothWays(what: string, { Stretto, postMessage }: Record<Way, number[]>, target?: number): Timed[] {
  return [timed(`Stretto, ${what}`, Stretto), timed(`postMessage, ${what}`, postMessage, Stretto, target)];
}

function result(count: number, rounds: number): Case {
  const measure = (context: SuiteContext): Promise<Findings> =>
    withRows(count, context.entry.seed, async (fetchRows) => {
      const expected = rows(new Random(context.entry.seed), CHECKED_ROWS);
      const order = new Random(context.entry.seed);
      const holds: Record<Way, number[]> = { Stretto: [], postMessage: [] };
      const totals: Record<Way, number[]> = { Stretto: [], postMessage: [] };
      const fetchBy = async (way: Way): Promise<void> => {
        const { result, total, hold } = await withLongestHold(() => fetchRows(way));
        checkPayload([expected, count], [result.slice(0, CHECKED_ROWS), Object.values(result).length]);
        holds[way].push(hold);
        totals[way].push(total);
      };
      for (let round = 0; round < (context.quick ? rounds / 2 : rounds); round++) {
        for (const way of order.shuffled(WAYS)) {
          // The last result is garbage, and its collection is not this one's cost.
          globalThis.gc?.();
          await realClock.sleep(100);
          await fetchBy(way);
        }
      }
      return {
        timings: [...bothWays("hold", holds, isV8(context) ? 10 : undefined), ...bothWays("total", totals, 1.3)],
      };
    });
  return { name: `${count.toLocaleString("en-US")} rows`, measure };
}

async function peakMemory({ engine, entry: { seed }, signal }: SuiteContext): Promise<Findings> {
  if (engine !== "node") return skip("only Node can read its peak");
  const peakBy = (way: Way): Promise<number> =>
    askNode(new URL("./peak.node.js", import.meta.url), { way, count: 1_000_000, seed }, { signal });
  const [ours, theirs] = [await peakBy("Stretto"), await peakBy("postMessage")];
  return {
    amounts: [
      { name: "Stretto", value: ours, unit: "bytes", limit: theirs },
      { name: "postMessage", value: theirs, unit: "bytes" },
    ],
  };
}

/** How long a large result holds the thread that receives it. There is no warm-up. */
export const large: Suite = {
  name: "large",
  about: "a worker's rows: the receiver's longest hold, and the total time",
  cases: [result(200_000, 6), result(1_000_000, 2), { name: "peak memory for a million rows", measure: peakMemory }],
};

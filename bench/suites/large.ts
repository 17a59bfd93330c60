import { realClock } from "../../src/lab/measure/index.ts";
import { checkPayload } from "../../src/lab/payloads/index.ts";
import { compare, estimate, percentiles, Random } from "../../src/lab/statistics/index.ts";
import type { Case, Suite, Timing } from "../suite.ts";
import { rows } from "../values/generators.ts";
import { openRows, WAYS, type Way, withLongestHold } from "../values/large-result.ts";

/** So many rows are compared with a copy. A copy of them all would give the garbage collector twice the work. */
const CHECKED_ROWS = 5000;

function lines(what: string, times: Record<Way, number[]>, target: number | undefined): Timing[] {
  return WAYS.map((way) => ({
    name: `${way}, ${what}`,
    time: estimate(times[way]),
    percentiles: percentiles(times[way]),
    batch: 1,
    blocks: times[way],
    ...(way === "postMessage" && { speedUp: compare(times.Stretto, times.postMessage), target }),
  }));
}

function result(count: number, rounds: number): Case {
  return {
    name: `${count.toLocaleString("en-US")} rows`,
    async run({ engine, quick, seed }) {
      const source = await openRows(count, seed);
      const expected = rows(new Random(seed), CHECKED_ROWS);
      const order = new Random(seed);
      const holds: Record<Way, number[]> = { Stretto: [], postMessage: [] };
      const totals: Record<Way, number[]> = { Stretto: [], postMessage: [] };
      const fetchBy = async (way: Way): Promise<void> => {
        const { result, total, hold } = await withLongestHold(() => source.fetch(way));
        checkPayload([expected, count], [result.slice(0, CHECKED_ROWS), Object.values(result).length]);
        holds[way].push(hold);
        totals[way].push(total);
      };
      for (let round = 0; round < (quick ? rounds / 2 : rounds); round++) {
        for (const way of order.shuffled(WAYS)) {
          // The last result is garbage, and its collection is not this one's cost.
          globalThis.gc?.();
          await realClock.sleep(100);
          await fetchBy(way);
        }
      }
      await source.close();
      const isV8 = engine === "node" || engine === "chromium";
      return { timings: [...lines("hold", holds, isV8 ? 10 : undefined), ...lines("total", totals, 1.3)] };
    },
  };
}

const peakMemory: Case = {
  name: "peak memory for a million rows",
  async run({ engine, seed }) {
    if (engine !== "node") return { skipped: "only Node can read its peak" };
    const { execFileSync } = process.getBuiltinModule("node:child_process");
    const script = process.getBuiltinModule("node:url").fileURLToPath(new URL("./peak-process.mjs", import.meta.url));
    const [ours, theirs] = WAYS.map((way) => Number(execFileSync(process.execPath, [script, way, "1e6", `${seed}`])));
    return {
      amounts: [
        { name: "Stretto", value: ours, unit: "bytes", limit: theirs },
        { name: "postMessage", value: theirs, unit: "bytes" },
      ],
    };
  },
};

/** How long a large result holds the thread that receives it. There is no warm-up. */
export const large: Suite = {
  name: "large",
  about: "a worker's rows: the receiver's longest hold, and the total time",
  cases: [result(200_000, 6), result(1_000_000, 2), peakMemory],
};

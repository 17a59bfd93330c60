import { measure, realClock } from "../../../src/lab/measure/index.ts";
import {
  type Amount,
  budget,
  type Case,
  type Findings,
  isV8,
  type Suite,
  type SuiteContext,
  toFindings,
} from "../cases.ts";
import { growth } from "./heaps.ts";
import { withLinkWorker } from "./link.ts";

const ITEMS = 10_000;
const IN_FLIGHT = 1000;
/** The numbers in one item of the endless stream: 8 KiB, so that 128 items kept would break the limit. */
const ITEM_LENGTH = 1024;
const READ_AHEAD_BYTES = 2 ** 20;

function checkCount(from: number, output: unknown): void {
  const numbers = output as number[];
  if (numbers.length !== ITEMS || numbers.some((value, i) => value !== from + i)) {
    throw new Error(`The ${ITEMS} numbers from ${from} did not all arrive in order.`);
  }
}

/** The same numbers, fetched as one stream (its opening included) and as calls, 1,000 in flight. */
function perItem(name: string, method: "count" | "countAsync"): Case {
  const measureItem = (context: SuiteContext): Promise<Findings> =>
    withLinkWorker(async (link) => {
      async function stream(from: number): Promise<number[]> {
        const numbers: number[] = [];
        for await (const value of await link.call[method](from, ITEMS)) numbers.push(value);
        return numbers;
      }
      async function pipeline(from: number): Promise<number[]> {
        const numbers: number[] = [];
        while (numbers.length < ITEMS) {
          const calls: Promise<number>[] = [];
          for (let i = 0; i < IN_FLIGHT; i++) calls.push(link.call.same(from + numbers.length + i));
          for (const value of await Promise.all(calls)) numbers.push(value);
        }
        return numbers;
      }
      const contenders = [
        { name: "stream item", run: stream },
        { name: "pipelined call", run: pipeline },
      ];
      let start = 0;
      const workload = { next: () => start++, check: checkCount, operations: ITEMS };
      return toFindings(await measure(contenders, workload, budget(context, 2000)), { "pipelined call": 1 });
    });
  return { name, measure: measureItem };
}

function slowReader(context: SuiteContext): Promise<Findings> {
  return withLinkWorker(async (link) => {
    const stream = await link.call.endless(ITEM_LENGTH);
    let read = 0;
    let mostAhead = 0;
    async function readSlowly(items: number): Promise<void> {
      for (let i = 0; i < items; i++) {
        const { value } = await stream.next();
        if ((value as number[]).at(-1) !== read++ + 0.5) throw new Error(`Item ${read - 1} came out of order.`);
        await realClock.sleep(1);
        mostAhead = Math.max(mostAhead, (await link.call.produced()) - read);
      }
    }
    await readSlowly(200);
    const work = (): Promise<void> => readSlowly(context.quick ? 300 : 1000);
    const amounts: Amount[] = [];
    if (isV8(context)) amounts.push(...(await growth(work, link)));
    else await work();
    await stream.return();
    const value = mostAhead * ITEM_LENGTH * Float64Array.BYTES_PER_ELEMENT;
    return { amounts: [...amounts, { name: "most made but not read", value, unit: "bytes", limit: READ_AHEAD_BYTES }] };
  });
}

/** Generators read from another thread. */
export const streams: Suite = {
  name: "streams",
  about: "a worker's generator, read with for await",
  cases: [
    perItem("an item of a generator", "count"),
    perItem("an item of an async generator", "countAsync"),
    { name: "memory with a slow reader and an endless producer", measure: slowReader },
  ],
};

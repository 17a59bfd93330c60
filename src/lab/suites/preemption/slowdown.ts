// Times fixed work as plain code, as a job, and as marked code that ordinary code calls.
import { createScheduler, type Scheduler } from "../../../scheduler/index.ts";
import {
  type BlockVariant,
  type Measurement,
  type MeasureOptions,
  measureBlocks,
  realClock,
  resultOf,
} from "../../measure/index.ts";
import { geometricMean } from "../../statistics/index.ts";
import * as generators from "./generators.ts";

/** The ways to do the same work. */
export const PLAIN = "plain";
export const JOB = "job";
export const ORDINARY = "ordinary call";
export const GENERATORS = "generators";

/** The name that stands for the geometric mean of all the works. */
export const MEAN = "mean";

/** The functions of one bundle. */
export type Bundle = Record<string, (...args: unknown[]) => unknown>;

/** A function that every way's bundle exports, and what to call it with. */
export interface Work {
  name: string;
  entry: string;
  args: unknown[];
}

const SIZE = 200;
const matrix = (step: number): Float64Array => Float64Array.from({ length: SIZE * SIZE }, (_, i) => (i * step) % 17);

/** The three small works. */
export function kernelWorks(): Work[] {
  return [
    { name: "tight loop", entry: "tightLoop", args: [20_000_000] },
    { name: "recursion", entry: "fibonacci", args: [30] },
    { name: "matrix product", entry: "multiply", args: [matrix(3), matrix(5), SIZE] },
  ];
}

/** Loads a bundle's twin, once for each `use`: an engine would otherwise tune the code to a blend of its uses. */
export function loadCompiled(plain: URL, use: string): Promise<Bundle> {
  return import(`${plain.href.replace(/\.m?js$/, ".compiled$&")}?${new URLSearchParams({ use })}`);
}

/** Compares data in place. Copies, such as JSON, would leave garbage for the next timed run to collect. */
function isSame(a: unknown, b: unknown): boolean {
  if (Object(a) !== a || Object(b) !== b) return Object.is(a, b);
  if (ArrayBuffer.isView(a) || Array.isArray(a)) {
    const [left, right] = [a, b] as unknown[][];
    return left.length === right.length && left.every((item, index) => isSame(item, right[index]));
  }
  const [left, right] = [a, b] as Record<string, unknown>[];
  for (const key in left) if (!isSame(left[key], right[key])) return false;
  for (const key in right) if (!(key in left)) return false;
  return true;
}

/** How long one run takes. Its result must equal `expected`. */
export async function timeRun(run: () => unknown, expected: unknown): Promise<number> {
  const start = realClock.now();
  const result = await run();
  const time = realClock.now() - start;
  if (!isSame(result, expected)) throw new Error("Its result is wrong.");
  return time;
}

/** A variant whose every block is one such run. */
export function wholeRuns(name: string, run: () => unknown, expected: unknown, operations = 1): BlockVariant {
  return { name, maxBatch: 1, runBlock: async () => [(await timeRun(run, expected)) / operations] };
}

/** A job that is never preempted would be the fastest of all, and mean nothing. */
async function checkPreempted(bundle: Bundle, { name, entry, args }: Work): Promise<void> {
  const scheduler = createScheduler();
  await scheduler.run(bundle[entry], args);
  if (scheduler.trace().traceEvents.length < 2) throw new Error(`The job "${name}" was never preempted.`);
}

/** The time of a work in each round, by way. */
export type Blocks = (work: string, way: string) => number[];

/** What `measureWays` found. */
export interface Slowdowns {
  measurement: Measurement;
  /** Also for the work `MEAN`. */
  blocks: Blocks;
}

/** A function for each way, which does a work once. Jobs run at the default options, and so do generators. */
export async function loadWays(bundle: URL, scheduler: Scheduler): Promise<Record<string, (work: Work) => unknown>> {
  const [plain, asJob, ordinary]: Bundle[] = await Promise.all([
    import(bundle.href),
    loadCompiled(bundle, JOB),
    loadCompiled(bundle, ORDINARY),
  ]);
  return {
    [PLAIN]: ({ entry, args }) => plain[entry](...args),
    [JOB]: ({ entry, args }) => scheduler.run(asJob[entry], args),
    [ORDINARY]: ({ entry, args }) => ordinary[entry](...args),
    [GENERATORS]: ({ entry, args }) => scheduler.run((generators as unknown as Bundle)[entry], args),
  };
}

/** Times every work in every way, interleaved. */
export async function measureWays(
  bundle: URL,
  works: Work[],
  ways: string[],
  options: MeasureOptions,
): Promise<Slowdowns> {
  const scheduler = createScheduler();
  const runners = await loadWays(bundle, scheduler);
  const variants: BlockVariant[] = [];
  for (const work of works) {
    await checkPreempted(await loadCompiled(bundle, JOB), work);
    const expected = await runners[PLAIN](work);
    variants.push(...ways.map((way) => wholeRuns(`${work.name}, ${way}`, () => runners[way](work), expected)));
  }
  const measurement = await measureBlocks(variants, options).finally(scheduler.close);
  const blocks: Blocks = (work, way) => {
    if (work !== MEAN) return resultOf(measurement, `${work}, ${way}`).blocks;
    const all = works.map(({ name }) => blocks(name, way));
    return all[0].map((_, round) => geometricMean(all.map((times) => times[round])));
  };
  return { measurement, blocks };
}

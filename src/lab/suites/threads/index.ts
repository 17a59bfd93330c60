import { formatTime, pointOf, realClock, startThread, type Thread, unlessAborted } from "../../measure/index.ts";
import { formatBytes } from "../../payloads/index.ts";
import type { Figure, Point } from "../../results/format.ts";
import { assetUrl } from "../../run/assets.ts";
import { BLOCKS_NEEDED, estimate } from "../../statistics/index.ts";
import type { Findings, Suite, SuiteContext } from "../suite.ts";
import { limitedReader, type MemoryReader, memoryReader } from "./memory.ts";
import { sweepPools } from "./sweep.ts";

const WORKERS = 8;

/** A rest after a worker has answered, in which its start-up work ends. */
const SETTLE_MS = 20;

/** The ms for all readings of the memory together. Past that, memory is left out. */
const MEMORY_LIMIT = 45_000;
const QUICK_MEMORY_LIMIT = 5000;

/** The context for a part of the work, whose progress fills the span between two fractions. */
function part(context: SuiteContext, from: number, to: number): SuiteContext {
  return { ...context, progress: (fraction) => context.progress(from + fraction * (to - from)) };
}

/** Adds workers one by one, and calls `added` after each with the time until its first message. Then ends them. */
async function addWorkers({ signal }: SuiteContext, added: (startUp: number) => unknown): Promise<void> {
  const started: Thread[] = [];
  try {
    while (started.length < WORKERS) {
      signal.throwIfAborted();
      const from = realClock.now();
      const thread = startThread(assetUrl("idle.worker.js"), "idle");
      started.push(thread);
      await unlessAborted(Promise.race([new Promise((resolve) => thread.listen(resolve)), thread.failed]), signal);
      const startUp = realClock.now() - from;
      await realClock.sleep(SETTLE_MS);
      await added(startUp);
    }
  } finally {
    await Promise.all(started.map((thread) => thread.terminate()));
  }
}

/** The growth as workers are added. Read in one pass only: a process keeps the memory of ended workers for the next. */
async function memoryGrowth(context: SuiteContext, reader: MemoryReader): Promise<Point[]> {
  const read = limitedReader(reader, context.quick ? QUICK_MEMORY_LIMIT : MEMORY_LIMIT, context);
  const before = await read();
  // A slow reader gives one more point only, and a line needs two.
  const growth: Point[] = reader.slow ? [{ x: 0, y: 0 }] : [];
  let workers = 0;
  await addWorkers(context, async () => {
    workers++;
    if (!reader.slow || workers === WORKERS) growth.push({ x: workers, y: (await read()) - before });
  });
  return growth;
}

async function measureMemory(context: SuiteContext): Promise<{ figure: Figure; each: number } | string> {
  const reader = memoryReader();
  if (!reader) return "Only an isolated page in Chromium can read the memory of its workers.";
  try {
    const growth = await memoryGrowth(context, reader);
    const figure: Figure = {
      title: "Memory of added workers",
      caption: "The growth since before the first worker. The workers are idle, and load no library.",
      mark: "lines",
      x: { label: "Workers" },
      y: { label: reader.label, unit: "bytes" },
      better: "lower",
      series: [{ name: reader.label, points: growth }],
    };
    return { figure, each: growth[growth.length - 1].y / WORKERS };
  } catch (error) {
    context.signal.throwIfAborted();
    return (error as Error).message;
  }
}

async function measureCosts(context: SuiteContext): Promise<Findings> {
  const memory = await measureMemory(part(context, 0, 0.5));
  const passes = context.quick ? BLOCKS_NEEDED : 2 * BLOCKS_NEEDED;
  const times: number[] = [];
  for (let pass = 0; pass < passes; pass++) {
    await addWorkers(context, (startUp) => context.progress(0.5 + times.push(startUp) / (passes * WORKERS) / 2));
  }
  const timesOf = (worker: number): number[] => times.filter((_, index) => index % WORKERS === worker);
  const points = Array.from({ length: WORKERS }, (_, worker) => pointOf(worker + 1, estimate(timesOf(worker))));
  const startUp: Figure = {
    title: "Start-up time of each added worker",
    caption: "From new Worker() to its first message, while the earlier workers are idle.",
    mark: "lines",
    x: { label: "Worker" },
    y: { label: "Start-up", unit: "ms" },
    better: "lower",
    series: [{ name: "Start-up", points }],
  };
  const rows = [["Start-up, median", formatTime(estimate(times).value)]];
  const tables = [{ title: "What one more worker costs", columns: ["Cost", "For each worker"], rows }];
  if (typeof memory === "string") return { figures: [startUp], tables, skipped: [{ name: "memory", reason: memory }] };
  rows.push([`${memory.figure.y.label}, mean`, formatBytes(memory.each)]);
  return { figures: [startUp, memory.figure], tables };
}

async function measure(context: SuiteContext): Promise<Findings> {
  const parts = [await measureCosts(part(context, 0, 0.5)), await sweepPools(part(context, 0.5, 1))];
  return {
    figures: parts.flatMap(({ figures = [] }) => figures),
    tables: parts.flatMap(({ tables = [] }) => tables),
    skipped: parts.flatMap(({ skipped = [] }) => skipped),
  };
}

/** The costs of a thread, after chapter 8 of Hunter and English's "Multithreaded JavaScript". */
export const threads: Suite = {
  name: "threads",
  about: "The cost of each added worker, and the pool size that suits",
  measure,
};

import { pinnableCores } from "../../launcher/cores.ts";
import { askNode } from "../../launcher/processes.ts";
import { formatTime, type VariantResult } from "../../measure/index.ts";
import { calibrate } from "../../measure/work.ts";
import { coreCount } from "../../plan/cores.ts";
import type { Figure, Point, Skipped, Table } from "../../results/format.ts";
import { compare, MARGIN } from "../../statistics/index.ts";
import type { Findings, SuiteContext } from "../suite.ts";
import { comparePools, type PoolComparison } from "./pools.ts";

const STRATEGIES = ["least-busy", "round-robin", "random"] as const;
const STEPS = [1, 2, 4, 8, 16];
const MAX_SIZE = 16;

/** The ms in which the speed of the fixed work is taken. */
const CALIBRATION = 90;

/** The pool sizes to try: powers of two up to twice the cores, at least to 4, and one worker for each core. */
export function sizesFor(cores: number): number[] {
  const sizes = [...STEPS.filter((size) => size <= Math.max(4, 2 * cores)), Math.min(cores, MAX_SIZE)];
  return [...new Set(sizes)].sort((a, b) => a - b);
}

/** The smallest size that no other beats by more than 5%, given each size's times in the same rounds. */
export function suitedSize(sizes: readonly number[], times: readonly (readonly number[])[]): number {
  const lags = times.map((own) => Math.max(...times.map((other) => compare(other, own).value)));
  const enough = Math.max(MARGIN, Math.min(...lags));
  return sizes[lags.findIndex((lag) => lag <= enough)];
}

const coresLabel = (count: number): string => (count === 1 ? "1 core" : `${count} cores`);

function throughput(x: Point["x"], { time: { value, interval } }: VariantResult): Point {
  return { x, y: 1000 / value, interval: interval && [1000 / interval[1], 1000 / interval[0]] };
}

/** The book's sweep: pool sizes on each count of cores that can be had, then the strategies at the size that suits. */
export async function sweepPools(context: SuiteContext): Promise<Findings> {
  const { entry, quick, signal, progress } = context;
  const cores = coreCount();
  const pinnable = pinnableCores();
  const fewer = STEPS.filter((count) => count < Math.min(cores, pinnable.length));
  const sizes = sizesFor(cores);
  const common = {
    tasks: 10 * Math.max(...sizes),
    unitTime: await calibrate(CALIBRATION),
    options: { seed: entry.seed, timeBox: quick ? 0 : 3000, warmUp: quick ? 0 : 200 },
  };
  const bySize: PoolComparison = { ...common, shapes: sizes.map((size) => ({ size, strategy: "least-busy" })) };
  let done = 0;
  const report = (fraction: number): void => progress((done + fraction) / (fewer.length + 2));
  const hooks = { signal, onProgress: report };

  const runs: { cores: number; results: VariantResult[] }[] = [];
  for (const count of [...fewer, cores]) {
    report(0);
    // Fewer cores are tried in a new process, so that this one keeps its own whatever happens.
    const results: VariantResult[] = await (count < cores
      ? askNode<VariantResult[]>(new URL("./pinned.js", import.meta.url), bySize, {
          cores: pinnable.slice(0, count),
          signal,
        })
      : comparePools(bySize, hooks));
    runs.push({ cores: count, results });
    done++;
  }
  const suited = runs.map(({ results }) =>
    suitedSize(
      sizes,
      results.map(({ blocks }) => blocks),
    ),
  );
  const size = suited[suited.length - 1];
  // Strategies choose between workers, so there must be two.
  const choices = Math.max(2, size);
  const byStrategy = await comparePools(
    { ...common, shapes: STRATEGIES.map((strategy) => ({ size: choices, strategy })) },
    hooks,
  );
  report(1);

  const rate = { y: { label: "Tasks a second" }, better: "higher" } as const;
  const figures: Figure[] = [
    {
      title: "Throughput by pool size",
      caption:
        "Tasks of 0.25 to 3 ms of fixed work, submitted in batches, while the main thread has nothing else to do.",
      mark: "lines",
      x: { label: "Workers" },
      ...rate,
      series: runs.map((run) => ({
        name: coresLabel(run.cores),
        points: run.results.map((result, index) => throughput(sizes[index], result)),
      })),
    },
    {
      title: "Throughput by strategy",
      caption: `The same tasks, on ${choices} workers and all cores.`,
      mark: "bars",
      x: { label: "Strategy" },
      ...rate,
      series: [
        { name: "Throughput", points: byStrategy.map((result, index) => throughput(STRATEGIES[index], result)) },
      ],
    },
  ];
  const advice: Table = {
    title: "The pool size that suits this device",
    caption: `For work that keeps a core busy, use size: ${size}. It is the smallest of ${sizes.join(", ")} that no other beat by more than 5%.`,
    columns: ["Cores", "Pool size", "Time for a task", "Against one worker"],
    rows: runs.map(({ cores: count, results }, index) => {
      const best = results[sizes.indexOf(suited[index])];
      const gain = compare(best.blocks, results[0].blocks).value;
      return [
        count < cores ? `${count} of ${cores}` : `all ${cores}`,
        suited[index],
        formatTime(best.time.value),
        `${gain.toFixed(2)}×`,
      ];
    }),
  };
  const skipped: Skipped[] =
    pinnable.length > 0 ? [] : [{ name: "cores", reason: "Trying fewer cores needs Node on Linux, with taskset." }];
  return { figures, tables: [advice], skipped };
}

// The figures of the thesis's per-worker table, from a result's CSV file.
import { FROM, REPEAT, ROUNDTRIP, readRows, TO, WIDTH, WORKER } from "../analysis/csv.ts";
import { mean, median, sum, variance } from "../statistics/index.ts";

/** One row of the table. Times are in ms, and variances in ms². */
export interface WorkerFigures {
  name: string;
  runs: number;
  /** The time that a worker spent in round trips in one pass. */
  total: number;
  median: number;
  mean: number;
  variance: number;
  /** The way to the worker as a share of both ways. NaN where the timer saw no time pass. */
  toShare: number;
  toVariance: number;
  fromVariance: number;
}

interface Columns {
  trips: number[];
  to: number[];
  from: number[];
}

function figuresOf(name: string, { trips, to, from }: Columns, workerPasses: number): WorkerFigures {
  return {
    name,
    runs: trips.length,
    total: sum(trips) / workerPasses,
    median: median(trips),
    mean: mean(trips),
    variance: variance(trips),
    toShare: sum(to) / (sum(to) + sum(from)),
    toVariance: variance(to),
    fromVariance: variance(from),
  };
}

/** A row for each worker, and one for all where there are several. */
export async function workerFigures(csv: Uint8Array): Promise<WorkerFigures[]> {
  const all: Columns = { trips: [], to: [], from: [] };
  const workers = new Map<number, Columns>();
  const passes = new Set<number>();
  for await (const rows of readRows([csv])) {
    for (let at = 0; at < rows.length; at += WIDTH) {
      const own = workers.get(rows[at + WORKER]) ?? { trips: [], to: [], from: [] };
      workers.set(rows[at + WORKER], own);
      passes.add(rows[at + REPEAT]);
      for (const { trips, to, from } of [own, all]) {
        trips.push(rows[at + ROUNDTRIP]);
        to.push(rows[at + TO]);
        from.push(rows[at + FROM]);
      }
    }
  }
  const each = [...workers].map(([id, columns]) => figuresOf(`Worker ${id}`, columns, passes.size));
  return workers.size > 1 ? [...each, figuresOf("All workers", all, passes.size * workers.size)] : each;
}

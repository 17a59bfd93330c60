import { type BlockPlan, type BlockVariant, isSingleUse, type WorkerGroup } from "../measure/index.ts";
import { payloadBytes } from "../payloads/index.ts";
import type { Entry } from "../plan/types.ts";
import type { Times } from "../results/csv.ts";
import type { Blocked, MethodResult } from "../results/format.ts";
import { estimate, mean, percentiles } from "../statistics/index.ts";
import { measureBlocked } from "./blocked.ts";
import type { Pacer } from "./pacing.ts";
import type { Segment, SegmentResult, Task } from "./protocol.ts";
import type { Schedule } from "./schedule.ts";
import { startTripWorkers, type TripWorkers } from "./workers.ts";

/** A block is cut into segments of at most this many ms, between which progress is reported. */
const SEGMENT_MS = 250;
/** The longest row, in ms. */
const ROW_MS = 10;
/** The length of a block of the warm-up, in ms. */
const WARM_UP_BLOCK = 25;
/** A run that takes longer than this many ms needs no lead-in: a wake-up is lost in it. */
const LEAD_IN_BELOW = 5;
/** How much single-use payload may wait in memory for one segment. */
const PREPARED_BYTES = 32 * 2 ** 20;
/** The fewest and the most runs from which blocked time is taken, and the ms that they should fit in. */
const PROBE = { least: 3, most: 50, ms: 40 };

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, Math.floor(value)));
}

/** One method of an entry, as the engine sees it. Collects its rows over all passes. */
export class TripVariant implements BlockVariant {
  readonly name: string;
  /** The rows of each pass and worker. */
  readonly passes: Times[][] = [];
  readonly #entry: Entry;
  readonly #task: Task;
  readonly #schedule: Schedule;
  readonly #onSegment: () => void;
  readonly #workerBlocks: number[][];
  /** Those of the pass under way. */
  #workers!: TripWorkers;
  /** The ms that a run took of late, with all its untimed work. Segments are sized by this. */
  #runTime = Number.POSITIVE_INFINITY;
  #batch = 1;
  #clockError = 0;
  #blocked: Blocked | undefined;

  constructor(name: string, entry: Entry, task: Task, schedule: Schedule, onSegment: () => void) {
    this.name = name;
    this.#entry = entry;
    this.#task = task;
    this.#schedule = schedule;
    this.#onSegment = onSegment;
    this.#workerBlocks = Array.from({ length: entry.workerAmount }, () => []);
  }

  get maxBatch(): number {
    return this.#entry.rate > 0 ? 1 : clamp(ROW_MS / this.#runTime, 1, this.#mostRuns());
  }

  /** Starts a pass, with new workers in `group`. */
  async open(group: WorkerGroup, seed: number): Promise<void> {
    this.passes.push(this.#workerBlocks.map(() => ({ roundtrip: [], to: [], from: [] })));
    this.#runTime = Number.POSITIVE_INFINITY;
    this.#workers = await startTripWorkers(group, { ...this.#task, seed }, this.#entry);
  }

  async runBlock({ batch }: BlockPlan, _expected: number, round?: number): Promise<number[]> {
    if (round === undefined) {
      const samples = clamp(WARM_UP_BLOCK / this.#runTime / batch, 1, this.#mostRuns() / batch);
      const { workers } = await this.#segment({ samples, batch, leadIn: 0, rate: 0 });
      return workers.flatMap(({ roundtrip }) => roundtrip);
    }
    const { rate, timeout } = this.#entry;
    const rowTime = (): number => Math.max(this.#runTime * batch, rate > 0 ? 1000 / rate : 0);
    const longest = Math.min(timeout / 4, rate > 0 ? Number.POSITIVE_INFINITY : SEGMENT_MS);
    const samples = clamp(this.#schedule.block / rowTime(), ...this.#schedule.runsIn(round));
    const pass = this.passes[this.passes.length - 1];
    const spare = Math.min(this.#schedule.leadIn, this.#schedule.block - samples * rowTime());
    const wakes = rate === 0 && this.#runTime < LEAD_IN_BELOW;
    for (let left = samples; left > 0; ) {
      const count = clamp(Math.min(longest / rowTime(), this.#mostRuns() / batch), 1, left);
      const leadIn = wakes ? clamp(left === samples ? spare / rowTime() : 1, 1, this.#mostRuns() / batch) : 0;
      const { workers, clockError } = await this.#segment({ samples: count, batch, leadIn, rate });
      this.#clockError = Math.max(this.#clockError, clockError);
      for (const [worker, times] of workers.entries()) {
        for (const column of ["roundtrip", "to", "from"] as const) {
          for (const time of times[column]) pass[worker][column].push(time);
        }
      }
      left -= count;
    }
    this.#batch = Math.max(this.#batch, batch);
    const block = pass.map(({ roundtrip }) => roundtrip.slice(-samples));
    for (const [worker, times] of block.entries()) this.#workerBlocks[worker].push(mean(times));
    return block.flat();
  }

  /** Measures how long this method blocks the main thread, if that takes part. */
  async probe(): Promise<void> {
    if (this.#workers.offMain) return;
    const most = Math.min(PROBE.most, this.#mostRuns());
    const samples = clamp(PROBE.ms / this.#runTime, Math.min(PROBE.least, most), most);
    const run = (pacer: Pacer): Promise<unknown> => this.#workers.run({ samples, batch: 1, leadIn: 0, rate: 0 }, pacer);
    this.#blocked = await measureBlocked(samples * this.#entry.workerAmount, run);
  }

  /** The figures of all passes. */
  result(csv: string): MethodResult {
    const workerBlocks = this.#workerBlocks;
    const blocks = workerBlocks[0].map((_, block) => mean(workerBlocks.map((means) => means[block])));
    return {
      method: this.#task.method,
      name: this.name,
      csv,
      blocks,
      time: estimate(blocks),
      percentiles: percentiles(this.passes.flat().flatMap(({ roundtrip }) => roundtrip)),
      batch: this.#batch,
      workerBlocks,
      clockError: this.#clockError,
      blocked: this.#blocked,
      transport: this.#workers.transport,
    };
  }

  /** The most runs in one segment. */
  #mostRuns(): number {
    const { spec, timing } = this.#task;
    const prepared = spec && timing === "end-to-end" && isSingleUse(spec);
    const bytes = prepared ? payloadBytes(spec) * this.#entry.workerAmount : 0;
    return clamp(PREPARED_BYTES / Math.max(bytes, 256), 1, Number.POSITIVE_INFINITY);
  }

  async #segment(segment: Segment): Promise<SegmentResult> {
    const from = performance.now();
    const result = await this.#workers.run(segment);
    // A coarse timer may not have moved at all.
    const took = Math.max(performance.now() - from, 0.05);
    if (segment.rate === 0) this.#runTime = took / ((segment.samples + segment.leadIn) * segment.batch);
    this.#onSegment();
    return result;
  }
}

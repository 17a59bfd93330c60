import type { BlockPlan, BlockVariant } from "../measure/index.ts";
import { payloadBytes } from "../payloads/index.ts";
import type { Entry, MethodName } from "../plan/types.ts";
import type { Times } from "../results/csv.ts";
import type { Blocked, MethodResult } from "../results/format.ts";
import { estimate, percentiles } from "../statistics/index.ts";
import { Crew } from "./crew.ts";
import { isSingleUse, type Stretch, type StretchResult, type Task } from "./protocol.ts";
import type { Schedule } from "./schedule.ts";

/** A block is cut into stretches of at most this many ms, between which progress is reported. */
const STRETCH_MS = 250;
/** The longest row, in ms. */
const ROW_MS = 10;
/** The length of a block of the warm-up, in ms. */
const WARM_UP_BLOCK = 25;
/** A run that takes longer than this many ms needs no lead-in: a wake-up is lost in it. */
const LEAD_IN_BELOW = 5;
/** How much single-use payload may wait in memory for one stretch. */
const PREPARED_BYTES = 32 * 2 ** 20;
/** The fewest and the most runs from which blocked time is taken, and the ms that they should fit in. */
const PROBE = { least: 3, most: 50, ms: 40 };

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, Math.floor(value)));
}

/** One method of an entry, as the engine sees it. Collects its rows over all passes. */
export class TripVariant implements BlockVariant {
  readonly name: string;
  readonly method: MethodName;
  /** The rows of each pass and worker. */
  readonly passes: Times[][] = [];
  readonly #entry: Entry;
  readonly #task: Task;
  readonly #schedule: Schedule;
  readonly #onStretch: () => void;
  readonly #workerBlocks: number[][];
  #crew: Crew | undefined;
  /** The ms that a run took of late, with all its untimed work. Stretches are sized by this. */
  #wall = Number.POSITIVE_INFINITY;
  #batch = 1;
  #clockError = 0;
  #blocked: Blocked | undefined;

  constructor(name: string, entry: Entry, task: Task, schedule: Schedule, onStretch: () => void) {
    this.name = name;
    this.method = task.method;
    this.#entry = entry;
    this.#task = task;
    this.#schedule = schedule;
    this.#onStretch = onStretch;
    this.#workerBlocks = Array.from({ length: entry.workerAmount }, () => []);
  }

  get maxBatch(): number {
    return this.#entry.rate > 0 ? 1 : clamp(ROW_MS / this.#wall, 1, this.#mostRuns());
  }

  /** Starts a pass, with new workers. */
  open(seed: number): Promise<void> {
    this.passes.push(this.#workerBlocks.map(() => ({ roundtrip: [], to: [], from: [] })));
    this.#wall = Number.POSITIVE_INFINITY;
    this.#crew = new Crew({ ...this.#task, seed }, this.#entry.workerAmount);
    return this.#crew.start();
  }

  /** Ends the pass's workers. */
  async close(): Promise<void> {
    await this.#crew?.close();
  }

  async runBlock({ batch }: BlockPlan, _expected: number, round?: number): Promise<number[]> {
    if (round === undefined) {
      const samples = clamp(WARM_UP_BLOCK / this.#wall / batch, 1, this.#mostRuns() / batch);
      const { workers } = await this.#stretch({ samples, batch, leadIn: 0, rate: 0 });
      return workers.flatMap(({ roundtrip }) => roundtrip);
    }
    const { rate, timeout } = this.#entry;
    const rowTime = (): number => Math.max(this.#wall * batch, rate > 0 ? 1000 / rate : 0);
    const longest = Math.min(timeout / 4, rate > 0 ? Number.POSITIVE_INFINITY : STRETCH_MS);
    const samples = clamp(this.#schedule.block / rowTime(), ...this.#schedule.runsIn(round));
    const pass = this.passes[this.passes.length - 1];
    const spare = Math.min(this.#schedule.leadIn, this.#schedule.block - samples * rowTime());
    const wakes = rate === 0 && this.#wall < LEAD_IN_BELOW;
    for (let left = samples; left > 0; ) {
      const count = clamp(Math.min(longest / rowTime(), this.#mostRuns() / batch), 1, left);
      const leadIn = wakes ? clamp(left === samples ? spare / rowTime() : 1, 1, this.#mostRuns() / batch) : 0;
      const { workers, clockError } = await this.#stretch({ samples: count, batch, leadIn, rate });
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

  /** Measures how long this method blocks the main thread. */
  async probe(): Promise<void> {
    const most = Math.min(PROBE.most, this.#mostRuns());
    this.#blocked = await this.#crew?.blocked(clamp(PROBE.ms / this.#wall, Math.min(PROBE.least, most), most));
    this.#onStretch();
  }

  /** The figures of all passes. */
  result(csv: string): MethodResult {
    const workerBlocks = this.#workerBlocks;
    const blocks = workerBlocks[0].map((_, block) => mean(workerBlocks.map((means) => means[block])));
    return {
      method: this.method,
      name: this.name,
      csv,
      blocks,
      time: estimate(blocks),
      percentiles: percentiles(this.passes.flat().flatMap(({ roundtrip }) => roundtrip)),
      batch: this.#batch,
      workerBlocks,
      clockError: this.#clockError,
      blocked: this.#blocked,
      transport: this.#crew?.transport,
    };
  }

  /** The most runs in one stretch. */
  #mostRuns(): number {
    const { spec, timing } = this.#task;
    const prepared = spec && timing === "end-to-end" && isSingleUse(spec);
    const bytes = prepared ? payloadBytes(spec) * this.#entry.workerAmount : 0;
    return clamp(PREPARED_BYTES / Math.max(bytes, 256), 1, Number.POSITIVE_INFINITY);
  }

  async #stretch(stretch: Stretch): Promise<StretchResult> {
    const from = performance.now();
    const result = await (this.#crew as Crew).run(stretch);
    // A coarse timer may not have moved at all.
    const took = Math.max(performance.now() - from, 0.05);
    if (stretch.rate === 0) this.#wall = took / ((stretch.samples + stretch.leadIn) * stretch.batch);
    this.#onStretch();
    return result;
  }
}

import type { Clock } from "./clock.ts";
import type { Variant, Workload } from "./types.ts";

/** The shape of one block. */
export interface BlockPlan {
  /** Runs between two readings of the clock. */
  batch: number;
  /** Milliseconds after which no new batch starts. */
  duration: number;
  /** No new batch starts after this many runs. */
  maxRuns: number;
  /** Whether one untimed run comes first, to wake the threads that slept through the gap. */
  leadIn: boolean;
}

/** Runs one workload in blocks, for any variant. */
export class BlockRunner<Input> {
  readonly #workload: Workload<Input>;
  readonly #clock: Clock;
  /** The inputs that take turns, unless each serves once. */
  readonly #reused: Input[] | undefined;

  constructor(workload: Workload<Input>, clock: Clock) {
    this.#workload = workload;
    this.#clock = clock;
    this.#reused = workload.singleUse ? undefined : [workload.next(), workload.next()];
  }

  /** The largest batch that the workload allows. */
  get maxBatch(): number {
    if (this.#workload.pause) return 1;
    return Math.max(1, this.#workload.singleUse?.atMost ?? Number.POSITIVE_INFINITY);
  }

  /** Returns the mean milliseconds of a run in each batch. `expected` is a guess at that, to size the inputs by. */
  async run(variant: Variant<Input>, plan: BlockPlan, expected: number): Promise<number[]> {
    const workload = this.#workload;
    const clock = this.#clock;
    const { batch } = plan;
    const { pause, checkEveryRun } = workload;

    // Inputs are made before the block and results checked after it. Either, between runs, would give the
    // other thread time to fall asleep, and the block would measure wake-ups instead.
    const inputs = this.#reused ?? this.#makeInputs(plan, expected);
    const maxRuns = this.#reused ? plan.maxRuns : inputs.length;
    if (plan.leadIn) await variant.run(this.#reused ? inputs[1] : workload.next());

    const samples: number[] = [];
    let input = inputs[0];
    let output: unknown;
    let runs = 0;
    let from = clock.now();
    const end = from + plan.duration;
    do {
      if (pause) {
        await clock.sleep(pause);
        from = clock.now();
      }
      for (let i = 0; i < batch; i++) {
        input = inputs[runs++ % inputs.length];
        output = await variant.run(input);
        if (checkEveryRun) workload.check(input, output);
      }
      // One reading ends a batch and starts the next, so a coarse timer's errors cancel over the block.
      const to = clock.now();
      samples.push((to - from) / batch);
      from = to;
    } while (from < end && runs + batch <= maxRuns);
    if (!checkEveryRun) workload.check(input, output);
    return samples;
  }

  /** Whole batches of new inputs: enough for the block, within the workload's limit and as long again to make. */
  #makeInputs(plan: BlockPlan, expected: number): Input[] {
    const wanted = Math.min(plan.duration / expected, plan.maxRuns, this.#workload.singleUse?.atMost ?? 1);
    const end = this.#clock.now() + plan.duration;
    const inputs: Input[] = [];
    do {
      for (let i = 0; i < plan.batch; i++) inputs.push(this.#workload.next());
    } while (inputs.length + plan.batch <= wanted && this.#clock.now() < end);
    return inputs;
  }
}

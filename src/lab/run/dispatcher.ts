import { isBinary } from "../measure/methods/bytes.ts";
import { isSingleUse } from "../measure/workloads.ts";
import type { Times } from "../results/csv.ts";
import { mean, Random } from "../statistics/index.ts";
import { fixedRate, type Pacer } from "./pacing.ts";
import { type Segment, type SegmentResult, sourceOf, type Task } from "./protocol.ts";
import type { Requester, Supply } from "./requester.ts";

/** Drops the first `skip` readings, and makes one row of every `size` of the rest. */
function fold(times: Times, skip: number, size: number): Times {
  const column = (values: number[]): number[] =>
    Array.from({ length: (values.length - skip) / size }, (_, row) =>
      mean(values.slice(skip + row * size, skip + (row + 1) * size)),
    );
  return { roundtrip: column(times.roundtrip), to: column(times.to), from: column(times.from) };
}

/** Sends runs to a method's workers, in order or shuffled, with or without a barrier. */
export class Dispatcher {
  readonly #task: Task;
  readonly #requesters: readonly Requester[];
  readonly #source: () => unknown;
  readonly #random: Random;
  /** The payloads that each requester sends again and again. */
  readonly #kept: unknown[][] = [];

  constructor(task: Task, requesters: readonly Requester[]) {
    this.#task = task;
    this.#requesters = requesters;
    this.#source = sourceOf(task);
    this.#random = new Random(task.seed);
  }

  /** Runs one segment. `pacer` takes the place of the segment's rate. */
  async run({ samples, batch, leadIn, rate }: Segment, pacer?: Pacer): Promise<SegmentResult> {
    const requesters = this.#requesters;
    // With one worker and end-to-end timing, nothing untimed happens between runs, so a whole batch is timed at once.
    // Otherwise each run is timed by itself, and a row is the mean of a batch, in which the timer's rounding cancels.
    const span = requesters.length === 1 && this.#task.timing === "end-to-end" ? batch : 1;
    const skip = (leadIn * batch) / span;
    const readings = skip + (samples * batch) / span;
    const supplies = requesters.map((_, index) => this.#supply(index, readings * span));
    for (const requester of requesters) await requester.calibrate();
    await Promise.all(requesters.map((requester, index) => requester.begin(supplies[index], readings, span)));

    const pace = pacer ?? (rate > 0 ? fixedRate(rate) : undefined);
    try {
      const together = this.#task.barrier && requesters.length > 1;
      const running = together
        ? this.#runTogether(readings, pace)
        : Promise.all(this.#order().map((requester) => this.#runAlone(requester, readings, pace)));
      await Promise.race([running, ...requesters.map((requester) => requester.failure)]);
    } finally {
      pace?.close();
    }
    const ended = await Promise.all(requesters.map((requester) => requester.end(this.#task.spec)));
    return {
      workers: ended.map(({ times }) => fold(times, skip, batch / span)),
      clockError: Math.max(...ended.map(({ clockError }) => clockError)),
    };
  }

  /** End to end, payloads are made beforehand: making one between runs would let the worker fall asleep. */
  #supply(requester: number, trips: number): Supply {
    const { timing, spec, method } = this.#task;
    const source = this.#source;
    if (timing === "transport") return { fresh: source };
    if (isSingleUse(spec)) return { values: Array.from({ length: trips }, source), consumed: false };
    const consumed = method === "transfer" && isBinary(spec);
    this.#kept[requester] ??= consumed ? [source()] : (this.#kept[0] ?? [source(), source()]);
    return { values: this.#kept[requester], consumed };
  }

  #order(): readonly Requester[] {
    return this.#task.shuffle ? this.#random.shuffled(this.#requesters) : this.#requesters;
  }

  async #runTogether(readings: number, pacer?: Pacer): Promise<void> {
    for (let reading = 0; reading < readings; reading++) {
      const order = this.#order();
      for (const requester of order) requester.pack(reading);
      const intended = pacer && (await pacer.before(reading));
      const replies = order.map((requester) => requester.send(reading, intended));
      await Promise.all(pacer?.replied ? replies.map((reply) => reply.then(pacer.replied)) : replies);
      if (pacer?.after) await pacer.after();
      for (const requester of order) requester.unpack();
    }
  }

  async #runAlone(requester: Requester, readings: number, pacer?: Pacer): Promise<void> {
    for (let reading = 0; reading < readings; reading++) {
      requester.pack(reading);
      await requester.send(reading, pacer && (await pacer.before(reading)));
      pacer?.replied?.();
      if (pacer?.after) await pacer.after();
      requester.unpack();
    }
  }
}

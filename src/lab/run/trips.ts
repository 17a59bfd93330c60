import { failureOf, type Method, measureBlocks, WorkerGroup } from "../measure/index.ts";
import { PLAN_METHODS } from "../measure/methods/index.ts";
import { payloadOf } from "../plan/payload.ts";
import type { MethodName } from "../plan/types.ts";
import { csvText } from "../results/csv.ts";
import type { Failure, MethodResult, Skipped } from "../results/format.ts";
import { csvName } from "../results/names.ts";
import { Random } from "../statistics/index.ts";
import type { Findings, SuiteContext } from "../suites/suite.ts";
import { assetUrl } from "./assets.ts";
import { scheduleOf } from "./schedule.ts";
import { TripVariant } from "./trip-variant.ts";

/** What an entry found, with the CSV text of each method. */
export interface TripFindings extends Findings {
  methods?: MethodResult[];
  csvTexts?: string[];
}

/** Rows are batched only near the timer's own step, since a batch hides the tail. A block's mean is exact anyway. */
const STEPS_PER_ROW = 4;

/**
 * Times the round trips of an entry, by each of its methods that works here. One that fails is recorded and left out,
 * and the others go on. `script` is a worker that passes `methods` to `serveTrips`.
 */
export async function measureTrips(
  { entry, quick, signal, progress }: SuiteContext,
  methods: Readonly<Record<MethodName, Method>> = PLAN_METHODS,
  script = assetUrl("trip.worker.js"),
): Promise<TripFindings> {
  const spec = payloadOf(entry);
  if (spec?.kind === "json" && !spec.text) throw new Error(`The payload file ${spec.name} has not been loaded.`);
  const listed = entry.methods.map((method, index) => {
    const copy = entry.methods.slice(0, index + 1).filter((other) => other === method).length;
    // With no shared memory a link falls back to messages, which is worth measuring, but only once.
    const mayFallBack = method === "stretto" && !entry.methods.includes("strettoMessage");
    const lack = mayFallBack ? undefined : methods[method].lack?.(spec);
    return { method, copy, name: copy > 1 ? `${method} #${copy}` : method, lack };
  });
  const skipped = listed.flatMap(({ name, lack }): Skipped[] => (lack ? [{ name, reason: lack }] : []));
  const usable = listed.filter(({ lack }) => !lack);
  if (usable.length === 0) return { skipped };

  const schedule = scheduleOf(entry, usable.length, quick);
  const { passes, warmUp, timeBox, minRounds, maxRounds } = schedule;
  const { timing, barrier, workerRandomDispatch: shuffle, seed } = entry;
  let done = 0;
  const tick = (): void => {
    signal.throwIfAborted();
    progress(done);
  };
  let working = usable.map(({ name, method, copy }) => {
    const task = { method, spec, timing, barrier, shuffle, seed };
    return { name, method, copy, variant: new TripVariant(name, entry, task, schedule, tick) };
  });
  const failed: Failure[] = [];
  const groups = new Map<string, WorkerGroup>();
  const closeAll = (): Promise<unknown> => Promise.all([...groups.values()].map((group) => group.close()));
  signal.addEventListener("abort", closeAll);

  function onFailure(failure: Failure): void {
    tick();
    failed.push(failure);
    working = working.filter(({ name }) => name !== failure.name);
    // A worker that is stuck in a loop would take a core from the other methods.
    void groups.get(failure.name)?.close();
  }

  /** Waits for a step of one method that is outside the engine's rounds. */
  const attempt = (name: string, step: Promise<void>): Promise<void> =>
    step.then(tick, (error) => onFailure(failureOf(name, error)));

  // Every method and pass gets payloads of its own, or one would meet keys that another has made familiar.
  const seeds = new Random(seed);
  for (let pass = 0; pass < passes && working.length > 0; pass++) {
    try {
      for (const { name, method, variant } of seeds.shuffled(working)) {
        const group = new WorkerGroup(script, methods[method]);
        groups.set(name, group);
        await attempt(name, variant.open(group, seeds.uint32()));
      }
      const variants = working.map(({ variant }) => variant);
      await measureBlocks(variants, {
        ...{ warmUp, timeBox, minRounds, maxRounds, signal, onFailure },
        seed: seeds.uint32(),
        stepsPerSample: STEPS_PER_ROW,
        // A block may be long. The entry's time-out applies to each of its segments.
        timeout: Number.POSITIVE_INFINITY,
        onProgress(fraction) {
          done = (pass + fraction) / passes;
        },
      });
      if (timing === "end-to-end" && pass === passes - 1) {
        for (const { name, variant } of working) await attempt(name, variant.probe());
      }
    } finally {
      await closeAll();
    }
  }
  const now = new Date();
  return {
    skipped,
    failed: usable.flatMap(({ name }) => failed.filter((failure) => failure.name === name)),
    methods: working.map(({ method, copy, variant }) => variant.result(csvName(entry, method, copy, now))),
    csvTexts: working.map(({ variant }) => csvText(variant.passes)),
  };
}

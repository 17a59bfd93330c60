import { measureBlocks } from "../measure/index.ts";
import { payloadOf } from "../plan/payload.ts";
import { csvText } from "../results/csv.ts";
import type { MethodResult, Skipped } from "../results/format.ts";
import { csvName } from "../results/names.ts";
import { Random } from "../statistics/index.ts";
import type { Findings, SuiteContext } from "../suites/suite.ts";
import { TripVariant } from "./contender.ts";
import { lackOf } from "./methods/index.ts";
import { scheduleOf } from "./schedule.ts";

/** What an entry found, with the CSV text of each method. */
export interface TripFindings extends Findings {
  methods?: MethodResult[];
  csvTexts?: string[];
}

/** Rows are batched only near the timer's own step, since a batch hides the tail. A block's mean is exact anyway. */
const STEPS_PER_ROW = 4;

/** Times the round trips of an entry, by each of its methods that works here. */
export async function measureTrips({ entry, quick, signal, progress }: SuiteContext): Promise<TripFindings> {
  const spec = payloadOf(entry);
  if (spec?.kind === "json" && !spec.text) throw new Error(`The payload file ${spec.name} has not been loaded.`);
  const listed = entry.methods.map((method, index) => {
    const copy = entry.methods.slice(0, index + 1).filter((other) => other === method).length;
    return { method, copy, name: copy > 1 ? `${method} #${copy}` : method, lack: lackOf(method, spec, entry.methods) };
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
  const variants = usable.map(
    ({ name, method }) =>
      new TripVariant(name, entry, { method, spec, timing, barrier, shuffle, seed }, schedule, tick),
  );
  const closeAll = (): Promise<unknown> => Promise.all(variants.map((variant) => variant.close()));
  signal.addEventListener("abort", closeAll);

  // Every method and pass gets payloads of its own, or one would meet keys that another has made familiar.
  const seeds = new Random(seed);
  for (let pass = 0; pass < passes; pass++) {
    try {
      for (const variant of seeds.shuffled(variants)) {
        await variant.open(seeds.uint32());
        tick();
      }
      await measureBlocks(variants, {
        ...{ warmUp, timeBox, minRounds, maxRounds, signal },
        seed: seeds.uint32(),
        stepsPerSample: STEPS_PER_ROW,
        // The entry's own time-out watches every stretch.
        timeout: Number.POSITIVE_INFINITY,
        onProgress({ fraction }) {
          done = (pass + fraction) / passes;
        },
      });
      if (timing === "end-to-end" && pass === passes - 1) for (const variant of variants) await variant.probe();
    } finally {
      await closeAll();
    }
  }
  const now = new Date();
  return {
    skipped,
    methods: usable.map(({ method, copy }, index) => variants[index].result(csvName(entry, method, copy, now))),
    csvTexts: variants.map((variant) => csvText(variant.passes)),
  };
}

import { echoWorkload, formatRatio, type Measurement, measureMethods, pointOf, speedUp } from "../../measure/index.ts";
import type { Failure, Figure, Table } from "../../results/format.ts";
import { assetUrl } from "../../run/assets.ts";
import type { Suite } from "../suite.ts";
import { WAYS } from "./ways.ts";

const MAX_KEYS = 30;
const QUICK_STEP = 5;

type Step = { keys: number; measurement: Measurement };

function figureOf(steps: Step[]): Figure {
  return {
    title: "Stringifying a message",
    caption: "An object of random keys and numbers goes to a worker and back. Both sides stringify and parse.",
    mark: "lines",
    x: { label: "Keys" },
    y: { label: "Round trip", unit: "ms" },
    better: "lower",
    series: WAYS.map(({ name }) => ({
      name,
      points: steps.flatMap(({ keys, measurement: { variants } }) =>
        variants.filter((variant) => variant.name === name).map(({ time }) => pointOf(keys, time)),
      ),
    })),
  };
}

function tableOf(steps: Step[]): Table {
  const [raw, ...others] = WAYS.map(({ name }) => name);
  const cell = (measurement: Measurement, name: string): string => {
    if (measurement.variants.filter((variant) => [name, raw].includes(variant.name)).length < 2) return "-";
    const comparison = speedUp(measurement, name, raw);
    return `${formatRatio(comparison)}, ${comparison.verdict}`;
  };
  return {
    title: "Speed against posting the raw object",
    columns: ["Keys", ...others],
    rows: steps
      .filter(({ keys }) => keys % QUICK_STEP === 0)
      .map(({ keys, measurement }) => [keys, ...others.map((name) => cell(measurement, name))]),
  };
}

/** Lawson's test of whether `JSON.stringify` beats the structured clone. */
export const stringify: Suite = {
  name: "stringify",
  about: "Lawson's four ways to post an object, for 0 to 30 keys",
  async measure({ entry: { seed, timeBox, timeout }, quick, signal, progress }) {
    const counts = Array.from({ length: MAX_KEYS + 1 }, (_, keys) => keys).filter(
      (n) => !quick || n % QUICK_STEP === 0,
    );
    const steps: Step[] = [];
    const failed: Failure[] = [];
    for (const keys of counts) {
      const methods = WAYS.filter((way) => !failed.some(({ name }) => name === way.name));
      const workload = echoWorkload({ kind: "float-object", count: keys, randomKeys: true }, seed);
      const measurement = await measureMethods(
        { script: assetUrl("stringify.worker.js"), methods, operation: "echo", workload },
        {
          seed,
          signal,
          timeBox: timeBox / counts.length || (quick ? 300 : 800),
          warmUp: 50,
          block: 8,
          onProgress: (fraction) => progress((steps.length + fraction) / counts.length),
          // A way that hangs must be given up before the whole entry is.
          timeout: timeout / 2,
          onFailure(failure) {
            failed.push(failure);
            progress(steps.length / counts.length);
          },
        },
      );
      if (measurement.variants.length === 0) break;
      steps.push({ keys, measurement });
    }
    return steps.length > 0 ? { figures: [figureOf(steps)], tables: [tableOf(steps)], failed } : { failed };
  },
};

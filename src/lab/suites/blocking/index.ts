import { formatRatio, formatTime, type Measurement, pointOf, speedUp } from "../../measure/index.ts";
import type { Failure, Figure, Table } from "../../results/format.ts";
import { assetUrl } from "../../run/assets.ts";
import type { Suite } from "../suite.ts";
import type { Frames } from "./frames.ts";
import { WAYS } from "./protocol.ts";

const BASELINE = WAYS[0];

function callsFigure({ variants }: Measurement): Figure {
  const points = variants.map(({ name, time }) => pointOf(name, time));
  return {
    title: "getBoundingClientRect() from a worker",
    caption: "A way's name gives the path of the request, the path of the reply, and the encoding.",
    mark: "bars",
    x: { label: "Way" },
    y: { label: "One call", unit: "ms" },
    better: "lower",
    series: [{ name: "One call", points }],
  };
}

function callsTable(measurement: Measurement): Table {
  const hasBaseline = measurement.variants.some(({ name }) => name === BASELINE);
  return {
    title: "Calls a second",
    columns: ["Way", "Calls a second", "One call", `Against ${BASELINE} (95%)`],
    rows: measurement.variants.map(({ name, time }) => [
      name,
      Math.round(1000 / time.value),
      formatTime(time.value),
      name === BASELINE || !hasBaseline ? "" : formatRatio(speedUp(measurement, name, BASELINE)),
    ]),
  };
}

function framesTable({ intervals }: Frames): Table {
  return {
    title: "Frames while the page serves blocking calls",
    columns: ["Page", "Frames a second", "Longest frame"],
    rows: intervals.variants.map(({ name, time, percentiles }) => [
      name,
      Math.round(1000 / time.value),
      formatTime(percentiles.max),
    ]),
  };
}

/** The Atomics Throughput Benchmark, with `link.sync` beside its five ways. */
export const blocking: Suite = {
  name: "blocking",
  about: "getBoundingClientRect() from a worker, in five ways and by Stretto",
  async measure({ entry, quick, signal, progress }) {
    if (typeof document === "undefined") {
      return { skipped: [{ name: "blocking", reason: "getBoundingClientRect() needs a page. Choose a browser." }] };
    }
    const { measureBlocking }: typeof import("./blocking.page.ts") = await import(assetUrl("blocking.page.js").href);
    const failed: Failure[] = [];
    const { measurement, lacking, frames } = await measureBlocking(
      assetUrl("blocking.worker.js"),
      entry.timeBox || (quick ? 1500 : 8000),
      progress,
      // A way that hangs must be given up before the whole entry is.
      { seed: entry.seed, signal, timeout: entry.timeout / 2, onFailure: (failure) => failed.push(failure) },
    );
    if (measurement.variants.length === 0) return { failed };
    return {
      figures: [callsFigure(measurement)],
      tables: [callsTable(measurement), ...(frames ? [framesTable(frames)] : [])],
      failed,
      skipped: Object.entries(lacking).map(([name, reason]) => ({ name, reason })),
    };
  },
};

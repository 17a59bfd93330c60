import { describeDispatch, type Results, type Series } from "../analysis/model.ts";
import type { View } from "../analysis/samples.ts";
import { THESIS_TESTS } from "../plan/tests.ts";
import { type Estimate, estimate, type Percentiles } from "../statistics/index.ts";
import type { Chart } from "./chart.ts";

/** A series, as the report's script needs it. */
export interface Row extends Pick<Series, "place" | "source" | "timing" | "workers" | "batch" | "blocked" | "flaw"> {
  /** The set of payloads that share an axis. */
  workload: string;
  axis: Chart["x"];
  /** The place on that axis. */
  size: number;
  payload: string;
  method: string;
  dispatch: string;
  time?: Estimate;
  percentiles: Percentiles;
  all?: View;
  trimmed?: View;
}

/** What a report carries for its script. */
export interface ReportData {
  places: string[];
  rows: Row[];
  /** The suites' charts, by the index in `data-chart`. */
  charts: Chart[];
}

/** The thesis's axes: floats by count, nested objects by depth for each breadth, empty messages by runs. */
function placeOnAxis({ payload, runs, test }: Series): Pick<Row, "workload" | "axis" | "size"> {
  const { spec, family, bytes } = payload;
  if (!spec) return { workload: family, axis: { label: "Runs", scale: "log" }, size: runs };
  // The thesis overlays the tests of a group; elsewhere only methods on one payload belong together.
  const overlaid = Object.hasOwn(THESIS_TESTS, test);
  if (spec.kind === "nested-object") {
    const digits = spec.digits && spec.digits !== 16 ? `, ${spec.digits} digits` : "";
    return {
      workload: `${overlaid ? "Thesis: objects" : family}, ${spec.breadth} wide${digits}`,
      axis: { label: "Depth" },
      size: spec.depth,
    };
  }
  if (spec.kind.startsWith("float") && "count" in spec) {
    return {
      workload: overlaid ? "Thesis: floats" : family,
      axis: { label: "Floats", scale: "log" },
      size: spec.count,
    };
  }
  return {
    workload: overlaid ? "Thesis: blobs" : family,
    axis: { label: "Payload", unit: "bytes", scale: "log" },
    size: bytes,
  };
}

function methodOf({ test, name, method, payload: { spec } }: Series): string {
  if (!Object.hasOwn(THESIS_TESTS, test)) return method;
  const title = THESIS_TESTS[test].method === name ? test : `${test} by ${name}`;
  if (!spec || !("randomKeys" in spec) || (spec.randomKeys && name !== "postMessage")) return title;
  return `${title}, ${spec.randomKeys ? "random" : "stable"} keys`;
}

function rowOf(series: Series): Row {
  const { place, source, timing, workers, batch, blocked, flaw, percentiles, blocks, samples, payload } = series;
  return {
    ...{ place, source, timing, workers, batch, blocked, flaw, percentiles },
    ...placeOnAxis(series),
    payload: payload.spec ? payload.label : `${payload.label}, ${series.runs.toLocaleString("en-US")} runs`,
    // Under a name of its own, so that no plot mixes it with results from a tab in front.
    method: methodOf(series) + (series.hidden ? " (in a hidden tab)" : ""),
    dispatch: describeDispatch(series),
    time: blocks.length > 0 && percentiles.p50 !== undefined ? estimate(blocks) : undefined,
    all: samples?.all,
    trimmed: samples?.trimmed,
  };
}

function json(value: unknown, digits: number): string {
  const rounded = (_: string, item: unknown): unknown =>
    typeof item === "number" && !Number.isInteger(item) ? Number(item.toPrecision(digits)) : item;
  return JSON.stringify(value, rounded).replaceAll("<", "\\u003c");
}

/** The {@link ReportData} of some results, as JSON that is safe inside a script element. */
export function reportJson({ places, series, exhibits }: Results): string {
  const charts = exhibits.flatMap((exhibit) => exhibit.charts);
  const rows = series.map((one) => json(rowOf(one), 4));
  return `{"places":${json([...places.keys()], 9)},"rows":[${rows.join(",")}],"charts":${json(charts, 9)}}`;
}

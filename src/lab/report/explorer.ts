import { counted } from "../analysis/model.ts";
import type { View } from "../analysis/samples.ts";
import { histogramChart, runsChart, STATISTICS, sizeChart, toFromRatio, workersChart } from "./charts.ts";
import type { Row } from "./data.ts";
import { byId, elementOf } from "./dom.ts";
import { figure } from "./figure.ts";
import { html } from "./html.ts";
import { percentileTable } from "./tables.ts";

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Offers `names` in the select `id`, and returns the choice: the one in `filters`, or else the first. */
export function offer(id: string, names: string[], filters: URLSearchParams): string {
  const chosen = names.find((name) => name === filters.get(id)) ?? names[0];
  byId(id).replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  return chosen;
}

const workersOf = ({ workers }: Row): string => counted(workers, "worker");
const viewOf = (row: Row): View | undefined => (byId<HTMLInputElement>("trim").checked ? row.trimmed : row.all);
const trimNote = (): string => (byId<HTMLInputElement>("trim").checked ? ", 5-95%" : "");

function showResult(rows: Row[], filters: URLSearchParams): void {
  const names = rows.map(({ payload }, index) => {
    const earlier = rows.slice(0, index).filter((row) => row.payload === payload).length;
    return earlier > 0 ? `${payload} (${earlier + 1})` : payload;
  });
  const row = rows[names.indexOf(offer("result", names, filters))];
  const view = viewOf(row);
  byId("source").textContent = [row.source, row.flaw].filter(Boolean).join(". ");
  if (!view) {
    byId("detail").replaceChildren(elementOf(html`<p class="card">The CSV of this result could not be read.</p>`));
    return;
  }
  const subject = `${row.method}, ${row.payload}, ${workersOf(row)}${trimNote()}`;
  const { unseen } = view.histogram;
  const hidden = unseen > 0 ? `Not drawn: ${counted(unseen, "round trip")} of zero or less.` : "";
  byId("detail").replaceChildren(
    figure(runsChart(`Runs over time: ${subject}`, view)),
    figure(histogramChart(`Histogram: ${subject}`, view), hidden),
    ...(view.workers.length > 1 ? [figure(workersChart(`Each worker: ${subject}`, view))] : []),
  );
}

/** Shows the plots and figures that `filters` ask for. Each control offers only what those before it leave. */
export function explore(everywhere: Row[], place: string, filters: URLSearchParams): void {
  /** Offers the values that `rows` have, and returns the test for the chosen one. */
  const filterBy = (id: string, rows: Row[], nameOf: (row: Row) => string): ((row: Row) => boolean) => {
    const chosen = offer(id, [...new Set(rows.map(nameOf))].sort(inOrder), filters);
    return (row) => nameOf(row) === chosen;
  };
  let rows = everywhere.filter((row) => row.place === place).sort((a, b) => a.size - b.size);
  byId("explorer").hidden = rows.length === 0;
  if (rows.length === 0) return;
  const settings = (["workload", "timing", "dispatch"] as const).map((key) => {
    const test = filterBy(key, rows, (row) => row[key]);
    rows = rows.filter(test);
    return test;
  });
  const hasWorkers = filterBy("workers", rows, workersOf);
  const ofWorkers = rows.filter(hasWorkers).sort((a, b) => inOrder(a.method, b.method));
  const hasMethod = filterBy("method", ofWorkers, ({ method }) => method);
  const ofMethod = rows.filter(hasMethod).sort((a, b) => a.workers - b.workers);
  const chosen = ofWorkers.filter(hasMethod);
  const abroad = everywhere.filter((row) => [...settings, hasWorkers, hasMethod].every((test) => test(row)));

  const statistic = offer("statistic", Object.keys(STATISTICS), filters);
  const time = (row: Row): ReturnType<typeof toFromRatio> => STATISTICS[statistic](row, viewOf(row));
  const ratio = (row: Row): ReturnType<typeof toFromRatio> => toFromRatio(row, viewOf(row));
  const label = `${statistic} round trip${statistic === "Mean" ? trimNote() : ""}, ${chosen[0].timing}`;
  const y = { label, unit: "ms", scale: "log" } as const;
  const { workload, method } = chosen[0];
  const load = workersOf(chosen[0]);
  const missing = (shown: Row[], figureOf: typeof time, why: string): string => {
    const count = shown.filter((row) => !((figureOf(row)?.y ?? 0) > 0)).length;
    return count > 0 ? `Not drawn: ${counted(count, "result")} ${why}.` : "";
  };
  const timeFigure = (title: string, shown: Row[], nameOf: (row: Row) => string): HTMLElement =>
    figure(sizeChart(title, y, shown, nameOf, time), missing(shown, time, "with too few samples, or a time of zero"));

  const figures = [
    timeFigure(`Methods overlaid: ${workload}, ${load}`, ofWorkers, (row) => row.method),
    timeFigure(`By worker count: ${workload}, ${method}`, ofMethod, workersOf),
  ];
  if (abroad.some((row) => row.place !== place)) {
    figures.push(timeFigure(`Across devices: ${workload}, ${method}, ${load}`, abroad, (row) => row.place));
  }
  if (ofWorkers.some((row) => viewOf(row)?.oneWay)) {
    const axis = { label: `Time to the worker ÷ time back${trimNote()}`, scale: "log" } as const;
    const chart = sizeChart(`To/from ratio: ${workload}, ${load}`, axis, ofWorkers, (row) => row.method, ratio);
    figures.push(
      figure(chart, missing(ofWorkers, ratio, "with no positive one-way times, as when clocks drift apart")),
    );
  }
  byId("overview").replaceChildren(...figures);
  const timed = ofWorkers
    .toSorted((a, b) => a.size - b.size)
    .map((row) => ({ ...row, names: [row.payload, row.method] }));
  byId("figures").replaceChildren(elementOf(percentileTable(["Payload", "Method"], timed)));
  showResult(chosen, filters);
}

// What one result shows when it is opened.
import { readRows } from "../analysis/csv.ts";
import { summarise } from "../analysis/samples.ts";
import { formatTime } from "../measure/index.ts";
import { METHODS } from "../plan/index.ts";
import { chartOf } from "../report/chart.ts";
import { histogramChart, runsChart } from "../report/charts.ts";
import { elementOf, onButton } from "../report/dom.ts";
import { figure } from "../report/figure.ts";
import { html, type Markup, note } from "../report/html.ts";
import { percentileTable, titledTable } from "../report/tables.ts";
import type { EntryResult, MethodResult, ResultFile } from "../results/format.ts";
import { downloadFile } from "./delivery.ts";
import { messageOf } from "./faults.ts";
import { workerFigures } from "./workers.ts";

const methodTitle = ({ method, name }: MethodResult): string => METHODS[method].title + name.slice(method.length);

/** One method's table by worker and, if they are `plotted`, its runs and their spread. */
async function runViews(method: MethodResult, file: ResultFile, plotted: boolean): Promise<HTMLElement[]> {
  const csv = new TextEncoder().encode(file.text);
  const squared = (variance: number): string => (Number.isNaN(variance) ? "-" : variance.toPrecision(3));
  const rows = (await workerFigures(csv)).map((row) => [
    row.name,
    row.runs,
    ...[row.total, row.median, row.mean].map(formatTime),
    squared(row.variance),
    Number.isFinite(row.toShare) ? `${(row.toShare * 100).toFixed(1)}%` : "-",
    ...[row.toVariance, row.fromVariance].map(squared),
  ]);
  const head = ["Worker", "Runs", "Total in a pass", "Median", "Mean", "Variance (ms²)", "Share to worker"];
  const columns = [...head, "Variance to (ms²)", "Variance from (ms²)"];
  const workers = elementOf(titledTable({ title: "By worker", columns, rows }));
  if (!plotted) return [workers];
  const { all } = await summarise(() => readRows([csv]));
  const title = methodTitle(method);
  return [workers, figure(runsChart(`Runs: ${title}`, all)), figure(histogramChart(`Spread: ${title}`, all))];
}

/** One method's runs at a time, with its CSV file. */
async function methodView({ methods, entry }: EntryResult, files: ResultFile[]): Promise<HTMLElement> {
  const view = elementOf(html`<div class="wide"><p class="actions">
<select aria-label="Method"${methods.length === 1 && " hidden"}>${methods.map((one) => html`<option>${methodTitle(one)}</option>`)}</select>
<button type="button" data-csv>Download CSV</button>
${!entry.visualizeResults && html`<button type="button" data-plot>Plot the runs</button>`}</p><div class="grid"></div></div>`);
  const choice = view.querySelector("select") as HTMLSelectElement;
  const show = async (): Promise<void> => {
    const at = choice.selectedIndex;
    const views = await runViews(methods[at], files[at], !view.querySelector("[data-plot]")).catch((error) => [
      messageOf(error),
    ]);
    if (at === choice.selectedIndex) view.lastElementChild?.replaceChildren(...views);
  };
  onButton(view, "csv", () => downloadFile(files[choice.selectedIndex]));
  onButton(view, "plot", (button) => {
    view.querySelector<HTMLElement>("[data-csv]")?.focus();
    button.remove();
    show();
  });
  choice.addEventListener("change", show);
  await show();
  return view;
}

/** How the entry ended, its methods' figures, and each method that has none. */
function overview({ status, reason, hidden, timing, methods, skipped, failed = [] }: EntryResult): Markup {
  const timed = methods
    .toSorted((a, b) => a.time.value - b.time.value)
    .map((method) => ({ ...method, names: [methodTitle(method)], blocked: method.blocked?.mean }));
  const lacks = skipped.map(({ name, reason }) => html`<li><strong>${name}</strong> was skipped: ${reason}</li>`);
  return html`${reason && html`<p class="notice wide ${status === "skipped" ? "warn" : "bad"}">${reason}</p>`}
${hidden && html`<p class="notice wide warn">The tab was out of sight, where browsers slow it down. This counts in no advice.</p>`}
${failed.map(({ name, status, reason }) => html`<p class="notice wide bad"><strong>${name}</strong> ${status}: ${reason}</p>`)}
${timed.length > 0 && percentileTable([timing === "transport" ? "Timed as transport" : "Timed end to end"], timed)}
${note(timed.length > 0 && timing === "transport" && "Transport timing leaves out encoding and decoding, so no advice rests on it.")}
${status !== "skipped" && lacks.length > 0 && html`<ul class="skipped note">${lacks}</ul>`}`;
}

/** Puts the tables, plots and downloads of a result into its card. `files` end with the sidecar. */
export async function fillResult(card: HTMLElement, result: EntryResult, files: ResultFile[]): Promise<void> {
  const { methods, figures, tables, startedAt, quick } = result;
  const body = elementOf(html`<div class="grid">${overview(result)}</div>`);
  if (methods.length > 0 && files.length > 0) body.append(await methodView(result, files));
  body.append(
    ...figures.map((one) => figure(chartOf(one))),
    ...tables.map((one) => elementOf(titledTable(one))),
    elementOf(html`<p class="actions wide">${files.length > 0 && html`<button type="button" data-json>Download JSON</button>`}
<small>${new Date(startedAt).toLocaleString()}${quick && ", quick"}</small></p>`),
  );
  onButton(body, "json", () => downloadFile(files[files.length - 1]));
  card.append(body);
}

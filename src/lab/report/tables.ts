// The tables that the lab's page and its reports both show.
import type { Series } from "../analysis/model.ts";
import { formatTime } from "../measure/format.ts";
import type { Table } from "../results/format.ts";
import { type Estimate, SAMPLES_NEEDED } from "../statistics/index.ts";
import { type Content, html, type Markup, note } from "./html.ts";
import { formatEstimate, formatValue } from "./units.ts";

/** What the column of that name measures. */
export const HELD =
  "“Main thread held” is how long one round trip kept the main thread from other work, such as drawing or input: by encoding, copying, decoding or spinning, or because the system took its core. Waiting idle does not count.";

/** A table whose first column names its rows. It scrolls sideways, by keyboard too. Figures are set to the right. */
export function table(title: string, columns: readonly string[], rows: Content[][]): Markup {
  const isFigure = (cell: Content): boolean => typeof cell !== "object" && /^(-?\d|-?$)/.test(`${cell ?? ""}`);
  const kinds = columns.map((_, column) => (column > 0 && rows.every((row) => isFigure(row[column])) ? "number" : ""));
  const cell = (content: Content, column: number): Markup =>
    column === 0 ? html`<th scope="row">${content}</th>` : html`<td class="${kinds[column]}">${content}</td>`;
  return html`<div class="scroll" tabindex="0" role="group" aria-label="${title}"><table aria-label="${title}">
<thead><tr>${columns.map((name, column) => html`<th scope="col" class="${kinds[column]}">${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map(cell)}</tr>`)}</tbody>
</table></div>`;
}

/** A table in a card, under its title. */
export function titledTable({ title, caption, columns, rows }: Table): Markup {
  const digits = (cell: string | number): string =>
    typeof cell === "number" ? cell.toLocaleString("en-US", { maximumSignificantDigits: cell % 1 ? 4 : 15 }) : cell;
  const cells = rows.map((row) => row.map(digits));
  return html`<div class="card wide"><h4>${title}</h4>${table(title, columns, cells)}${note(caption)}</div>`;
}

/** One method's figures, with the cells that name it. */
export interface Timed extends Pick<Series, "percentiles" | "batch" | "blocked"> {
  names: string[];
  time?: Estimate;
}

/** The round trips and percentiles of methods, with how to read them. `heads` are the titles of their `names`. */
export function percentileTable(heads: string[], methods: Timed[]): Markup {
  const columns = ["Round trip (95% interval)", "p50", "p99", "p99.9", "Maximum", "Main thread held", "Samples"];
  const rows = methods.map(({ names, time, percentiles: { count, p50, p99, p999, max }, batch, blocked }) => [
    ...names,
    formatEstimate(time),
    ...[p50, p99, p999, max, blocked].map(formatTime),
    formatValue(count) + (batch > 1 ? ` × ${batch}` : ""),
  ]);
  const { p50, p99, p999 } = SAMPLES_NEEDED;
  return html`<div class="card wide percentiles">${table("Percentiles", [...heads, ...columns], rows)}
<p class="note">The round trip is the median block's, and nothing is trimmed. A dash is a figure that was not measured,
or has too few samples: p50 and the maximum need ${p50}, p99 ${p99} and p99.9 ${formatValue(p999)}.
${methods.some(({ batch }) => batch > 1) && "“× 8” means that a sample is the mean of up to 8 round trips, which hides the tail."}
${HELD}</p></div>`;
}

import { formatRatio, formatTime } from "../lab/measure/index.ts";
import type { EntryResult, MethodResult, Table } from "../lab/results/format.ts";
import { compare } from "../lab/statistics/index.ts";
import { printable, summaryOf } from "./plan-progress.ts";

const HEADINGS = ["Round trip of", "postMessage", "Stretto", "Speed-up (95%)", "Stretto is"];
const RIGHT_ALIGNED = [1, 2];

/** How to read the tables of round trips. */
export const LEGEND =
  "Each payload went to a worker and back, one call after another, and was checked. The two ways\n" +
  "took turns in short blocks; times are medians of the blocks. A speed-up below 1× is a loss.";

function labelOf({ payload, title }: EntryResult): string {
  return printable(payload?.label ?? title);
}

function methodOf({ methods }: EntryResult, name: string): MethodResult {
  return methods.find((method) => method.name === name) as MethodResult;
}

/** Indented lines, with each column as wide as its longest cell. */
function alignedLines(table: string[][], rightAligned: number[] = []): string[] {
  const widths = table[0].map((_, column) => Math.max(...table.map((cells) => cells[column].length)));
  const pad = (cell: string, column: number): string =>
    rightAligned.includes(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return table.map((cells) => `  ${cells.map(pad).join("  ")}`.trimEnd());
}

function tableText({ title, caption, columns, rows }: Table): string {
  return [title, ...alignedLines([columns, ...rows.map((row) => row.map(String))]), caption ?? ""].join("\n").trim();
}

/** A suite's tables under the engine's name, with what it skipped, or else why it has none. */
export function suiteTables(engine: string, { title, status, reason, tables, skipped }: EntryResult): string {
  if (status !== "ok") return `${engine}\n  ${title} ${status}: ${reason}`;
  const skips = skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}`);
  return [engine, ...tables.map(tableText), ...skips].join("\n\n");
}

function rowOf(result: EntryResult): string[] {
  const [postMessage, stretto] = [methodOf(result, "postMessage"), methodOf(result, "stretto")];
  const speedUp = compare(stretto.blocks, postMessage.blocks);
  return [
    labelOf(result),
    formatTime(postMessage.time.value),
    formatTime(stretto.time.value),
    formatRatio(speedUp),
    speedUp.verdict === "no clear difference" ? "not clearly different" : speedUp.verdict,
  ];
}

/** One engine's results of Stretto against postMessage, under a title that names the transport. */
export function comparisonTable(engine: string, results: readonly EntryResult[]): string {
  const isWhole = ({ status, failed }: EntryResult): boolean => status === "ok" && !failed;
  const measured = results.filter(isWhole);
  const failures = results.filter((result) => !isWhole(result)).map((result) => `  ${summaryOf(result)}`);
  if (measured.length === 0) return [engine, ...failures].join("\n");

  const lines = alignedLines([HEADINGS, ...measured.map(rowOf)], RIGHT_ALIGNED);
  const transports = new Set(measured.map((result) => methodOf(result, "stretto").transport));
  const names = [...transports].map((transport) => (transport === "shared" ? "shared-memory" : transport));
  return [`${engine}, with Stretto on the ${names.join(" and ")} transport`, ...lines, ...failures].join("\n");
}

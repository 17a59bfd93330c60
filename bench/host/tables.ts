import { formatRatio, formatTime } from "../../src/lab/measure/index.ts";
import { formatBytes } from "../../src/lab/payloads/index.ts";
import type { Amount, Row, Timing } from "../suite.ts";

/** One contender or amount, as text. */
export interface Line {
  name: string;
  figure: string;
  /** p50, p99, p99.9 and the maximum. */
  spread: string[];
  /** The count of samples, times the runs in each. */
  samples: string;
  ratio: string;
  target: string;
  met?: boolean;
  /** The outcome against the target, or else the verdict. */
  outcome: string;
}

const HEADINGS = ["Time", "p50", "p99", "p99.9", "Max", "Samples", "Speed-up", "Target", "Outcome"];
const WIDTHS = [9, 8, 8, 8, 8, 9, 21, 9, 0];
const NAME_WIDTH = 23;

/** How to read the tables. */
export const LEGEND =
  "Time is the median of the blocks' mean times, for one operation. The speed-up is the rival's time over Stretto's,\n" +
  "paired round by round, with its 95% interval. Samples of N×B are N means of B runs each, as the timer is too\n" +
  "coarse for one; their tails are understated. A dash is a figure with too few samples behind it.\n" +
  "In the patterns, a block is a round. Except in pool-patterns, the speed-up there is that of the line's own way over\n" +
  "postMessage, unless the line names another rival.";

function timingLine({ name, transport, time, percentiles, batch, speedUp, target }: Timing): Line {
  const { p50, p99, p999, max, count } = percentiles;
  const line: Line = {
    name: transport && !name.includes(transport) ? `${name} (${transport})` : name,
    figure: formatTime(time.value),
    spread: [p50, p99, p999, max].map(formatTime),
    samples: batch > 1 ? `${count}×${batch}` : String(count),
    ratio: speedUp ? formatRatio(speedUp) : "",
    target: "",
    outcome: speedUp?.verdict ?? "",
  };
  if (!speedUp || target === undefined) return line;
  const met = speedUp.value >= target;
  const [low, high] = speedUp.interval ?? [0, Number.POSITIVE_INFINITY];
  const outcome = (met ? "met" : "MISSED") + (low < target && target <= high ? ", within noise" : "");
  return { ...line, target: `≥ ${Number(target.toFixed(2))}×`, met, outcome };
}

function amountLine({ name, value, unit, limit }: Amount): Line {
  const format = unit === "bytes" ? formatBytes : (cores: number): string => `${(cores * 100).toFixed(2)}%`;
  const line: Line = { name, figure: format(value), spread: [], samples: "", ratio: "", target: "", outcome: "" };
  if (limit === undefined) return line;
  return { ...line, target: `≤ ${format(limit)}`, met: value <= limit, outcome: value <= limit ? "met" : "MISSED" };
}

/** A row's lines: none if it failed or was skipped. */
function linesOf(row: Row): Line[] {
  return [...(row.timings ?? []).map(timingLine), ...(row.amounts ?? []).map(amountLine)];
}

function cells({ figure, spread, samples, ratio, target, outcome }: Line): string[] {
  return [figure, ...[0, 1, 2, 3].map((i) => spread[i] ?? ""), samples, ratio, target, outcome];
}

function note(row: Row): string {
  return row.error ? `FAILED: ${row.error}` : row.skipped ? `skipped: ${row.skipped}` : "";
}

function aligned(name: string, values: string[]): string {
  return `    ${name.padEnd(NAME_WIDTH)}${values.map((value, i) => value.padEnd(WIDTHS[i])).join(" ")}`.trimEnd();
}

/** The column headings for the terminal's timings. */
export const TEXT_HEADINGS = aligned("", HEADINGS);

/** A row, for the terminal. */
export function toText(row: Row): string {
  const timings = (row.timings ?? []).map(timingLine).map((line) => aligned(line.name, cells(line)));
  const amounts = (row.amounts ?? []).map(amountLine).map(({ name, figure, target, outcome }) => {
    return `    ${name}: ${figure}${target && `   ${target}   ${outcome}`}`;
  });
  return [`  ${row.name}  ${note(row)}`.trimEnd(), ...timings, ...amounts].join("\n");
}

/** The count of targets met, then each miss and each failure. */
export function summary(rows: readonly Row[]): string[] {
  const judged = rows.flatMap(linesOf).filter(({ met }) => met !== undefined);
  const problems = rows.flatMap((row) => {
    const place = `${row.engine}, ${row.suite}, ${row.name}`;
    if (row.error) return [`- ${place}: ${note(row)}`];
    return linesOf(row)
      .filter(({ met }) => met === false)
      .map((line) => `- ${place}: ${line.name} ${line.ratio || line.figure}, target ${line.target}: ${line.outcome}`);
  });
  const skipped = rows.filter((row) => row.skipped).length;
  const failed = rows.filter((row) => row.error).length;
  const met = judged.filter((line) => line.met).length;
  return [`Targets met: ${met} of ${judged.length}. Cases skipped: ${skipped}; failed: ${failed}.`, ...problems];
}

/** One Markdown table for each suite. */
export function toMarkdown(rows: readonly Row[]): string {
  const tableRow = (values: string[]): string =>
    `| ${values.map((value) => value.replace(/\s+/g, " ").replaceAll("|", "\\|")).join(" | ")} |`;
  const headings = ["Engine", "Case", "Contender", "Figure", ...HEADINGS.slice(1)];
  const tables = [...new Set(rows.map(({ suite }) => suite))].map((suite) => {
    const body = rows
      .filter((row) => row.suite === suite)
      .flatMap((row) =>
        note(row)
          ? [[row.engine, row.name, ...headings.slice(3).fill(""), note(row)]]
          : linesOf(row).map((line) => [row.engine, row.name, line.name, ...cells(line)]),
      );
    return `## ${suite}\n\n${[headings, headings.map(() => "---"), ...body].map(tableRow).join("\n")}`;
  });
  return tables.join("\n\n");
}

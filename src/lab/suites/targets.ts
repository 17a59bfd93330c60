// Sets timings and amounts against their targets.
import { formatRatio, formatTime } from "../measure/index.ts";
import { formatBytes } from "../payloads/index.ts";
import type { Amount, Table, Timed } from "../results/format.ts";
import type { Findings } from "./suite.ts";

const FORMATS = { bytes: formatBytes, ms: formatTime, cores: (share: number) => `${(share * 100).toFixed(2)}%` };

/** A figure's target and whether it was met, as two cells. Both are empty where there is no target. */
function judge(row: Timed | Amount): [target: string, outcome: string] {
  if ("unit" in row) {
    const { value, unit, limit } = row;
    return limit === undefined ? ["", ""] : [`≤ ${FORMATS[unit](limit)}`, value <= limit ? "met" : "MISSED"];
  }
  const { speedUp, target } = row;
  if (!speedUp || target === undefined) return ["", ""];
  const [low, high] = speedUp.interval ?? [0, Number.POSITIVE_INFINITY];
  const noise = low < target && target <= high ? ", within noise" : "";
  return [`≥ ${Number(target.toFixed(2))}×`, (speedUp.value >= target ? "met" : "MISSED") + noise];
}

function timedCells(row: Timed): string[] {
  const { name, transport, time, percentiles, batch, speedUp } = row;
  const { p50, p99, p999, max, count } = percentiles;
  const [target, outcome] = judge(row);
  return [
    transport && !name.includes(transport) ? `${name} (${transport})` : name,
    ...[time.value, p50, p99, p999, max].map(formatTime),
    batch > 1 ? `${count}×${batch}` : String(count),
    speedUp ? formatRatio(speedUp) : "",
    target,
    outcome || (speedUp?.verdict ?? ""),
  ];
}

/** A table for the timings and one for the amounts, where there are any. */
export function targetTables({ timings = [], amounts = [] }: Findings): Table[] {
  const tables: Table[] = [
    {
      title: "Time for one operation",
      columns: ["Contender", "Time", "p50", "p99", "p99.9", "Max", "Samples", "Speed-up (95%)", "Target", "Outcome"],
      rows: timings.map(timedCells),
    },
    {
      title: "Amounts",
      columns: ["What", "Figure", "Target", "Outcome"],
      rows: amounts.map((row) => [row.name, FORMATS[row.unit](row.value), ...judge(row)]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

/** Each figure that has a target: whether it was met, and a line that says so. */
export function verdictsOf({ timings = [], amounts = [] }: Findings): { met: boolean; text: string }[] {
  return [...timings, ...amounts].flatMap((row) => {
    const [target, outcome] = judge(row);
    const figure = "unit" in row ? FORMATS[row.unit](row.value) : row.speedUp && formatRatio(row.speedUp);
    return target
      ? { met: outcome.startsWith("met"), text: `${row.name} ${figure}, target ${target}: ${outcome}` }
      : [];
  });
}

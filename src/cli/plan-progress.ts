import { SingleBar } from "../lab/libraries/cli-progress.ts";
import { formatTime } from "../lab/measure/index.ts";
import { type Entry, titleOf } from "../lab/plan/index.ts";
import type { EntryResult } from "../lab/results/format.ts";
import { expectedCost, isSettled, type PlanOptions, runPlan } from "../lab/run/host/index.ts";
import { PAUSE_BETWEEN_ENTRIES } from "../lab/run/index.ts";

/** Milliseconds as "40 s", "12 min" or "3 h 5 min". */
export function formatDuration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (ms < 100_000) return `${Math.ceil(ms / 1000)} s`;
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A user's file name may hold characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}

/** One line on how an entry ended. */
export function summaryOf({ title, status, reason, methods, failed }: EntryResult): string {
  if (status !== "ok") return printable(`${title}: ${status}. ${reason}`);
  if (failed)
    return printable(`${title}: ${failed.map((one) => `${one.name} ${one.status}. ${one.reason}`).join(" ")}`);
  const [best] = methods.toSorted((a, b) => a.time.value - b.time.value);
  return printable(
    best ? `${title}: ${methods.length > 1 ? `best is ${best.name}, ` : ""}${formatTime(best.time.value)}` : title,
  );
}

/** Runs a plan, and shows how far it is on standard error: a bar in a terminal, and elsewhere a line for each entry. */
export async function runWithProgress(title: string, plan: Entry[], options: PlanOptions): Promise<EntryResult[]> {
  const { quick = false, pause = !quick } = options;
  const costs = plan.map((entry) => expectedCost(entry, quick) + (pause ? PAUSE_BETWEEN_ENTRIES : 0));
  const total = costs.reduce((sum, cost) => sum + cost, 0);
  const start = performance.now();
  let behind = 0;
  const timeLeft = (done: number): string =>
    done > 0 ? `about ${formatDuration(((performance.now() - start) * Math.max(0, total - done)) / done)} left` : "";

  // With wrapping left on, the bar changes no terminal mode that Ctrl-C would leave behind.
  const format = `${title} [{bar}] {entry}/${plan.length} {left} {label}`;
  const bar = process.stderr.isTTY && new SingleBar({ format, barsize: 16, clearOnComplete: true, linewrap: true });
  const draw = (index: number, fraction: number): void => {
    if (!bar || index === plan.length) return;
    const done = behind + costs[index] * fraction;
    const left = timeLeft(done);
    const room = Math.max(0, process.stderr.columns - title.length - left.length - 34);
    bar.update(done, { entry: index + 1, left, label: printable(titleOf(plan[index])).slice(0, room) });
  };
  if (bar) bar.start(total, 0, { entry: 1, left: "", label: "" });
  else console.error(`${title}...`);
  draw(0, 0);

  try {
    return await runPlan(plan, {
      ...options,
      onProgress: draw,
      onResult(result, index) {
        behind += costs[index];
        const left = index + 1 < plan.length ? ` (${timeLeft(behind)})` : "";
        const line = `  [${index + 1}/${plan.length}] ${summaryOf(result)}`;
        if (!bar) console.error(line + left);
        else if (!isSettled(result)) console.error(`\r\x1b[K${line}`);
        draw(index + 1, 0);
        options.onResult?.(result, index);
      },
    });
  } finally {
    if (bar) bar.stop();
  }
}

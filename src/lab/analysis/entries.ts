import { formatRatio, formatTime } from "../measure/format.ts";
import { METHODS } from "../plan/tests.ts";
import { chartOf } from "../report/chart.ts";
import type { EntryResult, Table } from "../results/format.ts";
import { SUITES } from "../suites/index.ts";
import type { Exhibit, Gap, Series } from "./model.ts";
import { storedPayload } from "./payload.ts";
import { direction, pairedRatio } from "./pool.ts";

const TITLES = new Map(Object.entries(METHODS).map(([name, { title }]) => [name, title]));

/** The device and browser of an entry. */
export function placeOf({ environment }: EntryResult): string {
  return `${environment.device} / ${environment.browser}`;
}

/** A series for each method of an entry, without the samples of its CSV. `session` tells this run from any other. */
export function seriesOf(result: EntryResult, session: string): Series[] {
  const { entry, key, timing } = result;
  return result.methods.map(({ method, name, csv, blocks, percentiles, batch, blocked, workerBlocks }) => {
    const known = Object.hasOwn(METHODS, method) ? METHODS[method] : undefined;
    return {
      ...{ key, session, timing, name, blocks, percentiles, batch },
      place: placeOf(result),
      source: csv,
      test: entry.test,
      method: known ? name.replace(method, known.title) : name,
      aside: known?.offMain || name !== method,
      payload: storedPayload(result),
      hidden: result.hidden,
      failedRivals: result.failed?.map(({ name, reason }) => ({ method: TITLES.get(name) ?? name, reason })),
      workers: entry.workerAmount,
      runs: entry.runs,
      shuffled: entry.workerRandomDispatch,
      barrier: entry.barrier,
      rate: entry.rate || undefined,
      blocked: blocked?.mean,
      ends:
        workerBlocks.length > 1 ? { first: workerBlocks[0], last: workerBlocks[workerBlocks.length - 1] } : undefined,
    };
  });
}

/** What an entry did not measure. */
export function gapsOf(result: EntryResult): Gap[] {
  const { key, title, status, reason = "No reason was recorded.", skipped, failed = [] } = result;
  const common = { place: placeOf(result), key };
  const parts = [...failed, ...skipped].map((part) => ({
    ...common,
    what: `${title} (${part.name})`,
    status: "status" in part ? String(part.status) : "skipped",
    reason: part.reason,
  }));
  const explained = status === "ok" || (status === "skipped" && parts.length > 0);
  return explained ? parts : [{ ...common, what: title, status, reason }, ...parts];
}

/** How the copies of a method that an entry lists more than once compare with the first. */
function selfCheck({ methods }: EntryResult): Table[] {
  const rows = methods.flatMap(({ method, name, blocks }) => {
    const first = name !== method && methods.find((other) => other.name === method);
    const ratio = first ? pairedRatio(blocks, first.blocks) : undefined;
    const sign = direction(ratio);
    const verdict = sign === undefined ? "too few blocks" : ["faster", "no clear difference", "slower"][sign + 1];
    return ratio ? [[name, formatRatio(ratio), verdict]] : [];
  });
  const columns = ["Method", "Time against its first copy", "Verdict"];
  return rows.length > 0 ? [{ title: "A method against itself", columns, rows }] : [];
}

/** An entry's own figures and tables, if it has any and its suite does not combine them. */
export function exhibitsOf(result: EntryResult): Exhibit[] {
  const { key, hidden, figures } = result;
  const tables = [...result.tables, ...selfCheck(result)];
  const isCombined = !hidden && SUITES.some(({ name, combine }) => combine && name === result.entry.test);
  if (figures.length + tables.length === 0 || isCombined) return [];
  const title = hidden ? `${result.title} (in a hidden tab)` : result.title;
  return [{ place: placeOf(result), key, title, charts: figures.map(chartOf), tables }];
}

/** The exhibits of the suites that combine their entries: one for each place, with quick runs kept apart. */
export function combinedExhibits(results: readonly EntryResult[]): Exhibit[] {
  return SUITES.flatMap(({ name, combine }) => {
    if (!combine) return [];
    const own = results.filter(({ entry, hidden }) => entry.test === name && !hidden);
    return [...new Set(own.map(placeOf))].flatMap((place) =>
      [false, true].flatMap((quick) => {
        const { figures = [], tables = [] } = combine(
          own.filter((result) => placeOf(result) === place && result.quick === quick),
        );
        if (figures.length + tables.length === 0) return [];
        const title = quick ? `${name} (quick)` : name;
        return [{ place, key: title, title, charts: figures.map(chartOf), tables }];
      }),
    );
  });
}

/** The name of the fact that says whether an entry ran with `--quick`. */
export const QUICK_RUN = "Quick run";

/** Facts about where an entry ran, as name and value. */
export function factsOf({ environment, quick, startedAt }: EntryResult): [string, string][] {
  const yesOrNo = (fact: boolean): string => (fact ? "yes" : "no");
  return [
    ["Engine", String(environment.agent)],
    ["Cores", String(environment.cores)],
    ["Cross-origin isolated", yesOrNo(environment.isolated)],
    ["Shared memory", yesOrNo(environment.sharedMemory)],
    ["Timer resolution", formatTime(environment.timerResolution)],
    ["Stretto", String(environment.stretto)],
    [QUICK_RUN, yesOrNo(quick)],
    ["Date", startedAt.slice(0, 10)],
  ];
}

// From the runs of single sets to the paper's figures 5 and 6, and the targets.
import type { EntryResult, Figure, Table } from "../../results/format.ts";
import { mean, sum } from "../../statistics/index.ts";
import type { Findings } from "../suite.ts";
import { SYSTEMS, type System } from "./run.ts";

/** One set under one system. Times are in ms. */
export interface SetRun {
  system: System;
  planned: number;
  /** `planned`, scaled by how long the work really took against its calibration. */
  reached: number;
  released: number;
  missed: number;
  jobTime: number;
  schedulerTime: number;
}

const RUNS_TITLE = "Runs of one task set";
const COLUMNS = {
  planned: "Planned utilisation",
  reached: "Reached utilisation",
  released: "Jobs",
  missed: "Missed",
  jobTime: "Job time (ms)",
  schedulerTime: "Scheduler time (ms)",
} as const;
const FIELDS = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];

const [BASELINE, ...POLICIES] = SYSTEMS;
const TARGETS = { utilisation: 0.9, missShare: 1 / 100, overhead: 0.02 };

/** The stored form of one set's runs, which `combine` reads back. */
export function runsTable(runs: readonly SetRun[]): Table {
  return {
    title: RUNS_TITLE,
    caption: "Jobs do fixed work, so the utilisation reached follows the speed of the machine during the run.",
    columns: ["System", ...Object.values(COLUMNS)],
    rows: runs.map((run) => [run.system, ...FIELDS.map((field) => Number(run[field].toFixed(3)))]),
  };
}

function runsOf({ columns, rows }: Table): SetRun[] {
  return rows.map((row) => {
    const figures = FIELDS.map((field) => [field, Number(row[columns.indexOf(COLUMNS[field])])]);
    return { system: row[0], ...Object.fromEntries(figures) };
  });
}

const total = (runs: readonly SetRun[], field: keyof typeof COLUMNS): number => sum(runs.map((run) => run[field]));
const missRatio = (runs: readonly SetRun[]): number => total(runs, "missed") / total(runs, "released");
const overhead = (runs: readonly SetRun[]): number => total(runs, "schedulerTime") / total(runs, "jobTime") || 0;
const under = (runs: readonly SetRun[], name: System): SetRun[] => runs.filter(({ system }) => system === name);
const percent = (share: number): string => `${Number((share * 100).toPrecision(3))}%`;
const tenthOf = ({ planned }: SetRun): number => Math.max(Math.ceil(planned * 10 - 1e-6), 1);

/** For each system, the mean of a share over the sets of each tenth of utilisation, in percent. */
function byTenth(runs: SetRun[], systems: readonly System[], share: (runs: SetRun[]) => number): Figure["series"] {
  const tenths = [...new Set(runs.map(tenthOf))].sort((a, b) => a - b);
  return systems.map((name) => ({
    name,
    points: tenths.map((tenth) => {
      const sets = under(runs, name).filter((run) => tenthOf(run) === tenth);
      return { x: (tenth / 10).toFixed(1), y: 100 * mean(sets.map((run) => share([run]))) };
    }),
  }));
}

function figuresOf(runs: SetRun[]): Figure[] {
  // Lines, since a bar of no misses cannot be seen. The policies come first, and so have the same colours in both.
  const common = { mark: "lines", x: { label: "Planned utilisation, up to" }, better: "lower" } as const;
  return [
    {
      ...common,
      title: "Missed deadlines",
      caption:
        "The mean over the sets, as in figure 5 of the RT.js paper, but on a linear scale, so that zero has a place.",
      y: { label: "Missed, of jobs released", unit: "%" },
      series: byTenth(runs, [...POLICIES, BASELINE], missRatio),
    },
    {
      ...common,
      title: "Scheduler time",
      caption: "The mean over the sets, as in figure 6 of the RT.js paper. The event loop's own turns are not counted.",
      y: { label: "Scheduler time, of job time", unit: "%" },
      series: byTenth(runs, POLICIES, overhead),
    },
  ];
}

function targetRows(scope: string, sets: SetRun[][]): Table["rows"] {
  if (sets.length === 0) return [];
  const allowed = total(under(sets.flat(), BASELINE), "missed") * TARGETS.missShare;
  const verdict = (met: boolean): string => (met ? "met" : "MISSED");
  return SYSTEMS.map((system) => {
    const runs = under(sets.flat(), system);
    const missed = total(runs, "missed");
    const start = [scope, sets.length, system, total(runs, "released"), missed, percent(missRatio(runs))];
    if (system === BASELINE) return [...start, "", "", ""];
    const misses = allowed === 0 && missed === 0 ? "no misses to compare" : verdict(missed < allowed);
    return [...start, misses, percent(overhead(runs)), verdict(overhead(runs) < TARGETS.overhead)];
  });
}

function targetsTable(sets: SetRun[][]): Table {
  const upTo = (field: "planned" | "reached"): SetRun[][] =>
    sets.filter((runs) => runs.every((run) => run[field] <= TARGETS.utilisation));
  return {
    title: `Targets, up to utilisation ${TARGETS.utilisation}`,
    caption:
      "A set counts by utilisation reached if all three of its runs stayed within the limit. Over all utilisations, " +
      "the RT.js paper missed 29.6% (plain), 0.045% (FP) and 1.1% (EDF), at about 4% scheduler time.",
    columns: [
      "Utilisation",
      "Sets",
      "System",
      "Jobs",
      "Missed",
      "Share",
      "Under 1/100 of plain",
      "Scheduler time",
      "Under 2%",
    ],
    rows: [...targetRows("planned", upTo("planned")), ...targetRows("reached", upTo("reached"))],
  };
}

/** The figures and targets over the stored results of many sets. */
export function combine(results: readonly Pick<EntryResult, "tables">[]): Findings {
  const tables = results.flatMap((result) => result.tables.filter(({ title }) => title === RUNS_TITLE));
  if (tables.length === 0) return {};
  const sets = tables.map(runsOf).sort((a, b) => a[0].planned - b[0].planned);
  const everyRun = { ...runsTable(sets.flat()), title: "Every run" };
  return { figures: figuresOf(sets.flat()), tables: [targetsTable(sets), everyRun] };
}

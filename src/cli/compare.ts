import { parseArgs } from "node:util";
import { type Changes, compareResults, type Difference } from "../lab/analysis/compare.ts";
import { QUICK_RUN } from "../lab/analysis/entries.ts";
import { describeProblems, InputError, readResults } from "../lab/analysis/folder.ts";
import { counted, groupBy, type Results } from "../lab/analysis/model.ts";
import { DEFAULT_TOLERANCE, RUNS_NEEDED, UNSEEN_WAKE_UP, VERDICTS, type Verdict } from "../lab/analysis/verdict.ts";
import { formatRatio } from "../lab/measure/format.ts";
import { formatValue } from "../lab/report/units.ts";

const HELP = `Usage: stretto compare A B [--tolerance FACTOR] [--wake-up MS] [--all] [--json]

Says how the results in folder B differ from those in folder A. A regression is a
slowdown beyond the scatter of the results, or an entry that now fails. Run each
side ${RUNS_NEEDED} to 5 times into its folder: one run cannot show how far runs differ.

  --tolerance FACTOR  slowdowns up to this factor pass (default ${DEFAULT_TOLERANCE})
  --wake-up MS        so do slowdowns up to this time for each worker (default 0; with
                      fewer than ${RUNS_NEEDED} runs a side, those up to ${UNSEEN_WAKE_UP} are left undecided)
  --all               list every comparison, not just ten of each lesser kind
  --json              print everything as JSON
  -h, --help          show this

Exit code: 0 for no regression; 1 for a regression; 2 if a file cannot be read or
nothing can be compared.`;

const SHORT_LIST = 10;

/** What to do about each verdict that decides nothing. */
const REMEDIES: Partial<Record<Verdict, string>> = {
  "too few runs": `Run "stretto bench" ${RUNS_NEEDED} to 5 times into each folder, A and B in turn, without --resume.`,
  "too noisy": "Close other programs and measure into new folders, or add more runs to each.",
  "too few samples": `Measure without --quick, with more "runs", or ${RUNS_NEEDED} times into each folder.`,
};

function numberFrom(least: number, option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const value = Number(text);
  if (text.trim() !== "" && Number.isFinite(value) && value >= least) return value;
  throw new InputError(`--${option} must be a number from ${least} up, not "${text}".`);
}

function line({ what, unit, before, after, ratio }: Difference): string {
  const change = `${formatValue(before, unit)} -> ${formatValue(after, unit)}`;
  return `${(ratio ? formatRatio(ratio) : "-").padEnd(21)} ${change.padEnd(20)} ${what}`;
}

function print({ differences, broken, onlyBefore, onlyAfter }: Changes, all: boolean): void {
  const list = (title: string, lines: string[], whole = all): void => {
    if (lines.length === 0) return;
    const shown = whole ? lines : lines.slice(0, SHORT_LIST);
    console.log(`\n${title} (${lines.length})`);
    for (const text of shown) console.log(`  ${text.replace(/\p{Cc}/gu, " ")}`);
    if (shown.length < lines.length) console.log(`  and ${lines.length - shown.length} more (--all)`);
  };
  const byVerdict = groupBy(differences, ({ verdict }) => verdict);
  console.log("Ratios are B against A, with 95% intervals; above 1 is worse.");
  list(
    "Now failing",
    broken.map(({ what, status, reason }) => `${what}: ${status}: ${reason}`),
    true,
  );
  for (const verdict of VERDICTS) {
    const title = verdict[0].toUpperCase() + verdict.slice(1);
    list(title, (byVerdict.get(verdict) ?? []).map(line), all || verdict === "regression");
  }
  list("Only in A", onlyBefore);
  list("Only in B", onlyAfter);
}

function hasQuickRuns({ places }: Results): boolean {
  return [...places.values()].flat().some(([fact, value]) => fact === QUICK_RUN && value === "yes");
}

async function compare(args: string[]): Promise<number> {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { tolerance: text, "wake-up": text, all: flag, json: flag, help: { ...flag, short: "h" } },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length !== 2) throw new InputError(`Name two folders of results.\n\n${HELP}`);
  const allowance = {
    tolerance: numberFrom(1, "tolerance", values.tolerance) ?? DEFAULT_TOLERANCE,
    wakeUp: numberFrom(0, "wake-up", values["wake-up"]),
  };
  const before = await readResults(positionals[0], { samples: false });
  const after = await readResults(positionals[1], { samples: false });
  const changes = compareResults(before, after, allowance);
  const judged = changes.differences.filter(({ verdict }) => verdict !== "too few samples");
  const regressions = changes.broken.length + judged.filter(({ verdict }) => verdict === "regression").length;

  if (values.json) console.log(JSON.stringify({ version: 1, ...changes }, null, 2));
  else print(changes, values.all ?? false);
  for (const [side, { problems }] of [before, after].entries()) {
    if (problems.length > 0) console.error(`Not read in ${positionals[side]}:\n${describeProblems(problems)}`);
  }
  if (hasQuickRuns(before) !== hasQuickRuns(after)) {
    console.error("Only one folder has runs with --quick. Those warm up less, and so are often slower.");
  }
  if (judged.length + regressions === 0) {
    const [a, b] = [before, after].map(({ places }) => [...places.keys()].join(", "));
    const unmatched = `Results match by their settings, and by a payload's name and content. A has ${a}; B has ${b}.`;
    const hint = changes.differences.length > 0 ? REMEDIES["too few samples"] : unmatched;
    throw new InputError(`No result with enough samples is in both folders. ${hint}`);
  }
  if (!values.json) {
    const found = regressions > 0 ? counted(regressions, "regression") : "No regression";
    const undecided = judged.filter(({ verdict }) => verdict in REMEDIES).length;
    const open = undecided > 0 ? `, with ${undecided} undecided` : "";
    console.log(`\n${found} in ${counted(judged.length + changes.broken.length, "comparison")}${open}.`);
    for (const [verdict, remedy] of Object.entries(REMEDIES)) {
      const count = changes.differences.filter((difference) => difference.verdict === verdict).length;
      if (count > 0) console.log(`${count} could hide a regression: ${verdict} to tell. ${remedy}`);
    }
  }
  if (regressions > 0) return 1;
  return before.problems.length + after.problems.length > 0 ? 2 : 0;
}

/** `stretto compare`. */
export async function run(args: string[]): Promise<number> {
  try {
    return await compare(args);
  } catch (error) {
    if (!(error instanceof InputError) && !(error as { code?: string }).code?.startsWith("ERR_PARSE_ARGS")) throw error;
    console.error(`stretto compare: ${(error as Error).message}`);
    return 2;
  }
}

import { parseArgs } from "node:util";
import { type Advice, adviseSeries } from "../lab/analysis/advice.ts";
import { describeProblems, InputError, readResults } from "../lab/analysis/folder.ts";
import { counted, type Results } from "../lab/analysis/model.ts";
import { SingleBar } from "../lab/libraries/cli-progress.ts";
import { writeReport } from "../lab/report/index.ts";

const HELP = `Usage: stretto report DIR [--trim] [--json]

Reads the results below DIR, ours or the original worker-bench suite's, and writes
DIR/report.html: one file that works offline.

  --trim      start with the plots trimmed to the 5th-95th percentile
  --json      also print each result's figures, and the advice, as JSON
  -h, --help  show this

Exit code: 0 if every file was read; 1 if some could not be (the report has the rest);
2 if nothing could be read or written.`;

function toJson({ series, gaps, problems }: Results, advice: Advice[]): string {
  const results = series.map(({ samples, ends, session, ...figures }) => ({
    ...figures,
    mean: samples?.all.mean,
    trimmedMean: samples?.trimmed.mean,
    oneWay: samples?.all.oneWay,
  }));
  return JSON.stringify({ version: 1, results, advice, gaps, problems }, null, 2);
}

async function readWithProgress(folder: string): Promise<Results> {
  // The bar shows in a terminal only.
  const format = "Reading [{bar}] {percentage}%, {eta_formatted} left";
  const bar = new SingleBar({ format, barsize: 24, clearOnComplete: true, linewrap: true });
  bar.start(1000, 0);
  try {
    return await readResults(folder, { onProgress: (fraction) => bar.update(Math.round(fraction * 1000)) });
  } finally {
    bar.stop();
  }
}

async function report(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { trim: { type: "boolean" }, json: { type: "boolean" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) {
    console.log(HELP);
    return 0;
  }
  if (positionals.length !== 1) throw new InputError(`Name one folder of results.\n\n${HELP}`);
  const [folder] = positionals;
  const results = await readWithProgress(folder);
  const path = await writeReport(folder, { trim: values.trim, results });
  const { series, exhibits, gaps, problems, places } = results;
  const totals = `${counted(series.length + exhibits.length, "result")} from ${counted(places.size, "browser")}`;
  const summary = `Wrote ${path}: ${totals}${gaps.length > 0 ? `; ${gaps.length} skipped or failed` : ""}.`;
  console.log(values.json ? toJson(results, adviseSeries(series)) : summary);
  if (problems.length === 0) return 0;
  console.error(`${counted(problems.length, "file")} could not be read:\n${describeProblems(problems)}`);
  return 1;
}

/** `stretto report`. */
export async function run(args: string[]): Promise<number> {
  try {
    return await report(args);
  } catch (error) {
    // Bad arguments and failures of the file system carry a code; anything else is a fault of ours.
    if (!(error instanceof InputError) && !(error as { code?: string }).code) throw error;
    console.error(`stretto report: ${(error as Error).message}`);
    return 2;
  }
}

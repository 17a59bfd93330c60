import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { findBrowser } from "../lab/launcher/index.ts";
import { readJsonPayload } from "../lab/payloads/json-file.ts";
import { loadPlan, loadTaskSets } from "../lab/plan/file.ts";
import { BUILT_IN_PLANS, type Entry, matchName, nearestName, ownPayloadPlan } from "../lab/plan/index.ts";
import type { EntryResult } from "../lab/results/format.ts";
import { prepareStore } from "../lab/results/store.ts";
import { ENGINES, type Engine, isSettled, type PlanOptions, remainingEntries } from "../lab/run/host/index.ts";
import { formatDuration, runWithProgress, summaryOf } from "./plan-progress.ts";

const HELP = `Usage: stretto bench PLAN|SUITE... [options]

Runs plans unattended, and stores each entry as soon as it ends. A plan is a JSON file, or one of:

${BUILT_IN_PLANS.map(({ name, about }) => `  ${name.padEnd(17)}${about}`).join("\n")}

Options:
  --browser NAME   ${ENGINES.join(", ")} (default: node)
  --out DIR        Where results go; nothing there is overwritten (default: results)
  --quick          One pass for each entry, in a short time box, with at least 10 round trips
  --resume         Leaves out the entries that DIR already holds for this device and browser
  --payload FILE   Also sends this JSON file by every method; needs no plan
  --tasksets FILE  Also runs the periodic task sets of this JSON file; needs no plan
  --device NAME    This machine's name in the results (default: its host name)
  --check          Checks the plans and prints their entries as JSON, but runs nothing

Exits with 0 if every entry ran or was skipped, 1 if any failed, crashed or timed out, and 2 on bad input.`;

const OPTIONS = {
  browser: { type: "string", default: "node" },
  out: { type: "string", default: "results" },
  quick: { type: "boolean", default: false },
  resume: { type: "boolean" },
  payload: { type: "string", multiple: true },
  tasksets: { type: "string", multiple: true },
  device: { type: "string" },
  check: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

function readEngine(name: string): Engine {
  const engine = matchName(name, ENGINES) as Engine | undefined;
  if (!engine) {
    throw new Error(
      `--browser is one of ${ENGINES.join(", ")}, not "${name}". Did you mean "${nearestName(name, ENGINES)}"?`,
    );
  }
  if (engine !== "node" && !findBrowser(engine))
    throw new Error(`Cannot find ${engine}. Install it, or choose another.`);
  return engine;
}

function ownPlan(path: string): Entry[] {
  const { name, text } = readJsonPayload(path);
  return ownPayloadPlan(name, text);
}

/** What the arguments ask to run, or nothing if they have been answered already. Throws on bad input. */
function prepare(args: string[]): { plan: Entry[]; options: PlanOptions } | undefined {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) return void console.log(HELP);
  const whole = [
    ...positionals.flatMap(loadPlan),
    ...(values.payload ?? []).flatMap(ownPlan),
    ...(values.tasksets ?? []).flatMap(loadTaskSets),
  ];
  if (whole.length === 0) throw new Error("Name a plan or a suite, such as end-to-end. See stretto bench --help.");
  if (values.check) return void console.log(`[\n${whole.map((entry) => JSON.stringify(entry)).join(",\n")}\n]`);
  if (values.out === "" || values.device === "") throw new Error("--out and --device cannot be empty.");

  const options = {
    engine: readEngine(values.browser),
    out: resolve(values.out),
    quick: values.quick,
    device: values.device,
  };
  prepareStore(options.out);
  const plan = values.resume ? remainingEntries(whole, options) : whole;
  if (values.resume)
    console.log(`Resuming: ${whole.length - plan.length} of ${whole.length} entries are done already.`);
  return { plan, options };
}

function printSummary(results: EntryResult[], out: string, took: number): void {
  const skips = results.flatMap(({ skipped }) => skipped.map(({ name, reason }) => `Skipped ${name}: ${reason}`));
  for (const line of new Set(skips)) console.log(line);
  for (const result of results) if (!isSettled(result)) console.log(summaryOf(result));
  const counts = [...new Set(results.map(({ status }) => status))].map(
    (status) => `${results.filter((result) => result.status === status).length} ${status}`,
  );
  console.log(`${counts.join(", ")}, in ${formatDuration(took)}. Results are in ${out}`);
  console.log(`To read them: stretto report "${out}"`);
}

/** `stretto bench`. */
export async function run(args: string[]): Promise<number> {
  let job: ReturnType<typeof prepare>;
  try {
    job = prepare(args);
  } catch (error) {
    console.error((error as Error).message);
    return 2;
  }
  if (!job || job.plan.length === 0) return 0;
  const start = performance.now();
  try {
    const results = await runWithProgress(`Measuring in ${job.options.engine}`, job.plan, job.options);
    printSummary(results, job.options.out, performance.now() - start);
    return results.every(isSettled) ? 0 : 1;
  } catch (error) {
    console.error(`${(error as Error).message}\nFinished entries are kept. To go on from there, add --resume.`);
    return 1;
  }
}

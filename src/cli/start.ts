// What `npm start` runs.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { BROWSERS, findBrowser } from "../lab/launcher/index.ts";
import { readJsonPayload } from "../lab/payloads/json-file.ts";
import { builtInPlan, type Entry, readPlan } from "../lab/plan/index.ts";
import { writeReport } from "../lab/report/index.ts";
import type { EntryResult } from "../lab/results/format.ts";
import { stampOf } from "../lab/results/names.ts";
import { prepareStore } from "../lab/results/store.ts";
import { type Engine, EngineError, isSettled } from "../lab/run/host/index.ts";
import { EVERYDAY_ENTRY } from "../lab/suites/everyday/index.ts";
import { runWithProgress } from "./plan-progress.ts";
import { comparisonTable, LEGEND, suiteTables } from "./start-table.ts";

const HELP = `Usage: npm start [-- FILE.json]

Compares Stretto with hand-written postMessage and comlink in Node, on calls as apps make them, and
writes a report below results/. Takes about 40 seconds.
With a JSON file of up to 32 MiB, sends that data by Stretto and by postMessage instead, in Node and in
the first browser found.`;

const NEXT_STEPS = `To run these in a browser: npm run lab
To measure your own data: npm start -- FILE.json`;

const TITLES = { node: `Node ${process.versions.node}`, chromium: "Chromium", firefox: "Firefox", webkit: "WebKit" };

/** Milliseconds for the user's own payload, in each engine. */
const OWN_TIME_BOX = 5000;

/** The plan that the arguments ask for, or nothing if they ask for help. */
function planOf(args: string[]): Entry[] | undefined {
  const options = { help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return undefined;
  if (positionals.length === 0) return builtInPlan("patterns");
  if (positionals.length > 1) throw new Error("Give one JSON file. Put a name that has spaces in quotes.");
  // npm runs scripts in the package's folder, and keeps the user's own in INIT_CWD.
  const { name, text } = readJsonPayload(resolve(process.env.INIT_CWD ?? ".", positionals[0]));
  return readPlan({ ...EVERYDAY_ENTRY, payloadFile: name, payloadJson: text, timeBox: OWN_TIME_BOX });
}

/** Runs the app patterns in Node and prints their tables. Returns whether that went well. */
async function showPatterns(plan: Entry[], out: string): Promise<boolean> {
  try {
    const [result] = await runWithProgress(`Measuring in ${TITLES.node}`, plan, { engine: "node", out, quick: true });
    console.log(`\n${suiteTables(TITLES.node, result)}\n\n${NEXT_STEPS}`);
    return isSettled(result);
  } catch (error) {
    console.log(`Could not measure in ${TITLES.node}. ${(error as Error).message}`);
    return false;
  }
}

/** Measures round trips in one engine and prints its table. Returns whether that went well. */
async function show(engine: Engine, plan: Entry[], out: string): Promise<boolean> {
  const title = TITLES[engine];
  const results: EntryResult[] = [];
  try {
    const onResult = (result: EntryResult): number => results.push(result);
    await runWithProgress(`Measuring in ${title}`, plan, { engine, out, pause: false, onResult });
    return results.every(isSettled);
  } catch (error) {
    console.log(`Could not measure in ${title}. ${(error as Error).message}\n`);
    // A browser that will not start here takes nothing from Node's results. One that dies halfway is a failure.
    return engine !== "node" && error instanceof EngineError && results.length === 0;
  } finally {
    if (results.length > 0) console.log(`\n${comparisonTable(title, results)}\n`);
  }
}

/** Measures the user's own data in Node and in a browser. Returns whether that went well. */
async function showOwnData(plan: Entry[], out: string): Promise<boolean> {
  const inNode = await show("node", plan, out);
  const browser = BROWSERS.find((name) => findBrowser(name));
  if (!browser) console.log("Found no Chromium, Firefox or WebKit, so only Node was measured.\n");
  const inBrowser = !browser || (await show(browser, plan, out));
  console.log(LEGEND);
  return inNode && inBrowser;
}

async function main(args: string[]): Promise<number> {
  const out = resolve("results", `start_${stampOf(new Date())}`);
  let plan: Entry[] | undefined;
  try {
    plan = planOf(args);
    if (plan) prepareStore(out);
  } catch (error) {
    console.error((error as Error).message);
    return 2;
  }
  if (!plan) {
    console.log(HELP);
    return 0;
  }
  const wentWell = await (plan[0].test === "patterns" ? showPatterns : showOwnData)(plan, out);
  try {
    console.log(`\nThe report: ${await writeReport(out)}`);
  } catch (error) {
    console.error(`Could not write the report. ${(error as Error).message}`);
    return 1;
  }
  return wentWell ? 0 : 1;
}

process.exitCode = await main(process.argv.slice(2));

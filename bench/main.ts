// `npm run bench`: hands the suites of this folder to the lab's runner.
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { formatDuration, runWithProgress } from "../src/cli/plan-progress.ts";
import { suiteTables } from "../src/cli/start-table.ts";
import { pinnableCores } from "../src/lab/launcher/cores.ts";
import { findBrowser } from "../src/lab/launcher/index.ts";
import { defaultsOf, type Entry } from "../src/lab/plan/index.ts";
import type { EntryResult } from "../src/lab/results/format.ts";
import { stampOf } from "../src/lab/results/names.ts";
import { prepareStore } from "../src/lab/results/store.ts";
import { type Engine, EngineError, isSettled } from "../src/lab/run/host/index.ts";
import type { Suite } from "../src/lab/suites/suite.ts";
import { verdictsOf } from "../src/lab/suites/targets.ts";
import { type Options, readOptions } from "./options.ts";
import { ON_ONE_CORE, SUITES as PORTABLE } from "./suites/index.ts";
import { SUITES as NODE_ONLY } from "./suites/only.node.ts";
import { installOtherBuild } from "./suites/patterns/against.ts";
import type { PatternSettings } from "./suites/patterns/index.ts";

/** How long a case may stay silent, in ms. Most report no progress, as that would disturb them. */
const CASE_TIMEOUT = 300_000;

const LEGEND = `Time is the median of the blocks' mean times, for one operation. The speed-up is the rival's time over Stretto's,
paired round by round, with its 95% interval. Samples of N×B are N means of B runs each, as the timer is too
coarse for one; their tails are understated. A dash is a figure with too few samples behind it.
In the patterns, a block is a round. Except in pool-patterns, the speed-up there is that of the line's own way over
postMessage, unless the line names another rival.`;

/** Why a suite cannot run in an engine, if it cannot. */
function obstacle(suite: Suite, engine: Engine): string | undefined {
  if (engine !== "node" && NODE_ONLY.includes(suite)) return "it runs only in Node";
  if (engine !== "node" && !findBrowser(engine)) return `${engine} is not installed`;
  return ON_ONE_CORE.includes(suite) && pinnableCores().length === 0 ? "pinning needs Linux and taskset" : undefined;
}

/** Runs the chosen cases of a suite in a new process or browser, so that no suite colours another. */
function runSuite(
  suite: Suite,
  engine: Engine,
  options: Options,
  out: string,
  bundles: string,
): Promise<EntryResult[]> {
  const { quick, seed, ways, rounds } = options;
  const cases = suite.cases?.map(({ name }) => name).filter(options.isChosen);
  const base = { ...defaultsOf(suite.name), seed, timeout: CASE_TIMEOUT };
  const inputs: Partial<Entry>[] = cases?.map((name) => ({ case: name })) ?? suite.entries?.() ?? [{}];
  const inNode = new URL(NODE_ONLY.includes(suite) ? "./only.node.js" : "./index.js", import.meta.url);
  const added = {
    url: engine === "node" ? inNode.href : "/bench/index.js",
    roots: { "/bench/": join(bundles, "browser") },
    settings: { cases, ways, rounds } satisfies PatternSettings,
  };
  const cores = ON_ONE_CORE.includes(suite) ? pinnableCores().slice(0, 1) : undefined;
  const plan = inputs.map((input) => ({ ...base, ...input }));
  return runWithProgress(`${engine}, ${suite.name}`, plan, { engine, out, quick, pause: false, added, cores });
}

/** The count of targets met, then each miss and each failure. */
function summary(results: readonly EntryResult[]): string[] {
  const placeOf = ({ environment, title }: EntryResult): string => `- ${environment.browser}, ${title}`;
  const verdicts = results.flatMap((result) => verdictsOf(result).map((verdict) => ({ result, ...verdict })));
  const missed = verdicts.filter(({ met }) => !met);
  const failed = results.filter((result) => !isSettled(result));
  const skipped = results.filter(({ status }) => status === "skipped");
  const targets = `Targets met: ${verdicts.length - missed.length} of ${verdicts.length}.`;
  return [
    `${targets} Cases skipped: ${skipped.length}; failed: ${failed.length}.`,
    ...missed.map(({ result, text }) => `${placeOf(result)}: ${text}`),
    ...failed.map((result) => `${placeOf(result)}: ${result.status}. ${result.reason}`),
  ];
}

/** Runs the benchmarks that `args` ask for, and returns the exit code. `bundles` is the folder that run.js has made. */
export async function main(args: string[], bundles: string): Promise<number> {
  const out = resolve("results", `bench_${stampOf(new Date())}`);
  let options: Options | undefined;
  try {
    options = readOptions(args, [...PORTABLE, ...NODE_ONLY]);
    if (!options) return 0;
    prepareStore(out);
  } catch (error) {
    console.error(`${(error as Error).message}\nSee npm run bench -- --help.`);
    return 2;
  }
  const print = (text: string): void => {
    console.log(`${text}\n`);
    appendFileSync(join(out, "tables.txt"), `${text}\n\n`);
  };
  if (options.against) await installOtherBuild(options.against, bundles);

  const start = performance.now();
  const results: EntryResult[] = [];
  const unstarted: string[] = [];
  for (const engine of options.engines) {
    for (const suite of options.suites) {
      const why = obstacle(suite, engine);
      print(`== ${engine}, ${suite.name}: ${why ? `skipped, as ${why}` : suite.about}`);
      if (why) continue;
      const found = await runSuite(suite, engine, options, out, bundles).catch((error) => {
        if (!(error instanceof EngineError)) throw error;
        unstarted.push(`- ${engine}, ${suite.name}: ${error.message}`);
        return [];
      });
      results.push(...found);
      for (const result of found) print(suiteTables(result.status === "ok" ? result.title : engine, result));
      const [first, ...more] = found.filter(({ status }) => status === "ok");
      const together = more.length > 0 && suite.combine?.([first, ...more]);
      if (together) print(suiteTables(`${suite.name}, together`, { ...first, ...together }));
    }
  }
  print(`${LEGEND}\n\n${[...summary(results), ...unstarted].join("\n")}`);
  console.log(`Took ${formatDuration(performance.now() - start)}. The results and tables.txt are in ${out}`);
  return results.every(isSettled) && unstarted.length === 0 ? 0 : 1;
}

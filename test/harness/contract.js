// Runs a folder of contract cases in every chosen engine and variant.
import { fileURLToPath } from "node:url";
import { skipWithout } from "./browsers.js";
import { bundle, runInBrowser, runInRuntime } from "./engines.js";
import { runInLanes } from "./lanes.js";
import { RUNTIMES } from "./runtimes.js";
import { briefGrep, ENGINES, planRuns, VARIANTS } from "./variants.js";

const DEFAULTS = {
  engines: ENGINES,
  variants: Object.keys(VARIANTS),
  grep: "",
  brief: false,
  timeout: 20_000,
  folder: fileURLToPath(new URL("../contract", import.meta.url)),
};

const labelOf = ({ engine, variant }) => `${engine}/${variant}`;

/** Follows one variant's events into the tally. */
function follow(settings, tally) {
  const label = labelOf(settings);
  const counts = { passed: 0, failed: 0, inapplicable: 0 };
  const start = performance.now();
  let running;
  return {
    record({ status, name, failure }) {
      running = status === "started" ? name : undefined;
      if (status in counts) counts[status]++;
      if (status === "passed") tally.passed++;
      if (status === "failed") tally.fail(`[${label}] ${name}`, failure);
    },
    finish() {
      const seconds = ((performance.now() - start) / 1000).toFixed(1);
      const failed = counts.failed > 0 ? `, ${counts.failed} FAILED` : "";
      console.log(
        `${label.padEnd(24)} ${counts.passed} ok${failed}, ${counts.inapplicable} do not apply (${seconds} s)`,
      );
    },
    abort(error) {
      tally.fail(`[${label}] ${running ?? "outside any case"}`, `${error.message}\nThe remaining cases did not run.`);
    },
  };
}

async function runGroup(group, options, tally) {
  const remaining = group.map((settings) => ({
    ...settings,
    grep: options.brief ? briefGrep(settings) : options.grep,
  }));
  // When a variant takes its engine down, the rest get a new one.
  while (remaining.length > 0) {
    let current = follow(remaining[0], tally);
    const onEvent = (event) => {
      if (event.status !== "finished") return current.record(event);
      current.finish();
      remaining.shift();
      if (remaining.length > 0) current = follow(remaining[0], tally);
    };
    try {
      await (RUNTIMES.includes(group[0].engine) ? runInRuntime : runInBrowser)([...remaining], options, onEvent);
    } catch (error) {
      current.abort(error);
      remaining.shift();
    }
  }
}

/** Gives a function for each start of an engine: the `long` ones, longest first, and the `short` ones that run few cases. */
export async function planContract(tally, choices = {}) {
  const options = { ...DEFAULTS, ...choices };
  const queue = planRuns(options.engines, options.variants).filter((group) => {
    const reason = skipWithout(group[0].engine);
    if (reason) for (const settings of group) tally.skip(`[${labelOf(settings)}] the contract suite`, reason);
    return !reason;
  });
  if (queue.some(([{ engine }]) => !RUNTIMES.includes(engine))) {
    try {
      options.bundles = await bundle(options.folder);
    } catch (error) {
      tally.fail("bundling the contract suite", error.message);
      return { long: [], short: [] };
    }
  }
  queue.sort((a, b) => b.length - a.length);
  const isShort = (group) => options.brief && group.every(briefGrep);
  const toTask = (group) => () => runGroup(group, options, tally);
  return { long: queue.filter((group) => !isShort(group)).map(toTask), short: queue.filter(isShort).map(toTask) };
}

export async function runContract(tally, choices) {
  const { long, short } = await planContract(tally, choices);
  await runInLanes([...long, ...short]);
}

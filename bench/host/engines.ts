import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type BrowserName, findBrowser, runPage } from "../../src/lab/launcher/index.ts";
import type { Route } from "../../src/lab/server/index.ts";
import type { Engine, Findings, Order, Row, Suite, Trials } from "../suite.ts";
import { browserCpuShare, browserCpuTime, CAN_READ_CPU, pinToOneCore } from "./processes.ts";

/** How long an engine may go without finishing a case. This catches one whose own timers are starved. */
function silenceOf({ trials }: Order): number {
  // The patterns report nothing until their last round is over.
  return 300_000 + (trials.rounds ?? 0) * trials.ways.length * 5000;
}

/** The clone, and this run's own folder of bundles. */
export interface Folders {
  root: string;
  bundles: string;
}

const CPU_TIME_PATH = "/cpu-time";

/** Where an engine finds what the trials of the app patterns need. */
export function trialPlaces(engine: Engine, { root, bundles }: Folders): Omit<Trials, "ways"> {
  if (engine !== "node") {
    return { folder: "/assets/", against: "/against/", cpuUrl: CAN_READ_CPU ? CPU_TIME_PATH : undefined };
  }
  return {
    folder: pathToFileURL(join(root, "dist/lab/patterns/")).href,
    against: pathToFileURL(join(bundles, "against/")).href,
  };
}

async function runInNode(order: Order, { bundles }: Folders, onRow: (row: Row) => void): Promise<void> {
  const child = fork(join(bundles, "node/node.mjs"), [JSON.stringify(order)], { execArgv: ["--expose-gc"] });
  const silence = setTimeout(() => child.kill("SIGKILL"), silenceOf(order));
  child.on("message", (row) => {
    silence.refresh();
    onRow(row as Row);
  });
  const [code, signal] = await once(child, "close").finally(() => clearTimeout(silence));
  if (child.killed) throw new Error(`Node was silent for ${silenceOf(order) / 1000} s.`);
  if (code !== 0) throw new Error(`Node ended with ${signal ?? `code ${code}`}.`);
}

const cpuRoute: Route = async ({ path, query }) => {
  if (path === CPU_TIME_PATH) return { body: JSON.stringify({ ms: browserCpuTime() }) };
  if (path === "/cpu") return { body: JSON.stringify({ share: await browserCpuShare(Number(query.get("ms"))) }) };
  return undefined;
};

async function runInBrowser(order: Order, { root, bundles }: Folders, onRow: (row: Row) => void): Promise<void> {
  await runPage({
    browser: order.engine as BrowserName,
    entry: "/bench/page.mjs",
    roots: {
      "/bench/": join(bundles, "browser"),
      "/assets/": join(root, "dist/lab/assets"),
      "/against/": join(bundles, "against/browser"),
    },
    routes: [cpuRoute],
    input: order,
    // Without it, each reading of the memory waits for a collection that may be 20 s away.
    args: order.engine === "chromium" ? ["--enable-blink-features=ForceEagerMeasureMemory"] : [],
    onMessage: (row) => onRow(row as Row),
    timeout: silenceOf(order),
  });
}

/** Runs an order in a new process or browser. Every case gets its row, also if it is skipped or the engine dies. */
export async function runOrder(suite: Suite, order: Order, folders: Folders, onRow: (row: Row) => void): Promise<void> {
  const { engine } = order;
  const unreported = new Set(order.cases);
  const reportRest = (findings: Findings): void => {
    for (const name of unreported) onRow({ engine, suite: suite.name, name, ...findings });
  };
  if (engine !== "node" && suite.nodeOnly) return reportRest({ skipped: suite.nodeOnly });
  if (engine !== "node" && !findBrowser(engine)) return reportRest({ skipped: `${engine} is not installed` });
  const unpin = suite.pinned ? pinToOneCore() : undefined;
  if (suite.pinned && !unpin) return reportRest({ skipped: "pinning needs Linux and taskset" });
  try {
    await (engine === "node" ? runInNode : runInBrowser)(order, folders, (row) => {
      unreported.delete(row.name);
      onRow(row);
    });
  } catch (error) {
    reportRest({ error: String(error) });
  } finally {
    unpin?.();
  }
}

import { cpuRoute, cpuUrl } from "../../launcher/cpu.ts";
import { BROWSERS, type BrowserName, runPage } from "../../launcher/index.ts";
import { startNode } from "../../launcher/processes.ts";
import { bundleRoots } from "../../server/bundles.ts";
import type { Route } from "../../server/index.ts";
import { LIFELINE_PATH, type Notice, type Order } from "./session.ts";

/** Where entries can run. */
export const ENGINES = ["node", ...BROWSERS] as const;

/** One of {@link ENGINES}. */
export type Engine = (typeof ENGINES)[number];

/** How a session is started and followed. */
export interface SessionOptions {
  /** Holds the whole engine to these cores. See `pinnableCores`. */
  cores?: readonly number[];
  onNotice(notice: Notice): void;
  signal: AbortSignal;
}

/** Has Chromium read its memory when asked, and not at its next garbage collection. */
const CHROMIUM_ARGS = ["--enable-blink-features=ForceEagerMeasureMemory"];

/** The host watches each entry's own time-out. */
const NO_TIMEOUT = 2 ** 31 - 1;

async function inNode(order: Order, { cores, onNotice, signal }: SessionOptions): Promise<void> {
  // Added suites read the heap after a full collection.
  const nodeArgs = order.added ? ["--expose-gc"] : [];
  const child = startNode(new URL("./child.js", import.meta.url), { cores, signal, nodeArgs });
  child.process.on("message", (notice: Notice) => {
    onNotice(notice);
    child.send({});
  });
  child.send(order);
  const how = await child.ended;
  throw signal.reason ?? new Error(`The Node process ${how}`);
}

async function inBrowser(browser: BrowserName, order: Order, options: SessionOptions): Promise<void> {
  // A browser outlives a tab that crashes, but drops the tab's requests.
  const gone = new AbortController();
  const lifeline: Route = ({ path, response }) => {
    if (path !== LIFELINE_PATH) return undefined;
    response.writeHead(200, { "Content-Type": "application/octet-stream" }).write("alive");
    response.on("close", () => gone.abort(new Error(`The tab in ${browser} crashed or was closed.`)));
    return {};
  };
  await runPage({
    browser,
    entry: "/assets/session.page.js",
    roots: { ...bundleRoots(), ...order.added?.roots },
    routes: [lifeline, cpuRoute],
    args: browser === "chromium" ? CHROMIUM_ARGS : [],
    cores: options.cores,
    input: { ...order, cpuUrl: cpuUrl() },
    onMessage: (notice) => options.onNotice(notice as Notice),
    timeout: NO_TIMEOUT,
    signal: AbortSignal.any([options.signal, gone.signal]),
  });
}

/** Runs a session in a new process. Rejects if that ends, or the signal aborts; either way it is gone by then. */
export function startSession(engine: Engine, order: Order, options: SessionOptions): Promise<void> {
  return engine === "node" ? inNode(order, options) : inBrowser(engine, order, options);
}

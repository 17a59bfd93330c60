import { measure, realClock } from "../../../src/lab/measure/index.ts";
import { AT_REST, WHILE_CALLED } from "../../../src/lab/suites/blocking/frames.ts";
import { type BlockingResult, measureBlocking } from "../../../src/lab/suites/blocking/page.ts";
import { checkRect, STRETTO, WAYS } from "../../../src/lab/suites/blocking/protocol.ts";
import { type Rival, withRectWorker } from "../../../src/lab/suites/blocking/rect-worker.ts";
import {
  budget,
  type Findings,
  isV8,
  type Suite,
  type SuiteContext,
  skip,
  type Targets,
  toFindings,
} from "../cases.ts";
import { growth, NO_HEAPS } from "../links/heaps.ts";
import { withLinkWorker } from "../links/link.ts";
import { box } from "./box.ts";

const SCRIPT = new URL("./blocking.worker.js", import.meta.url);
const SPEED_UP = 10;
/** The frame rate counts as full if at most one frame in twenty is lost. */
const FRAME_RATE = 0.95;
const WARM_UP_CALLS = 100_000;
const CALLS = 1_000_000;
/** A new browser can keep a core busy for seconds, and every way here needs two. */
const SETTLE_MS = 5000;
const NO_DOM = skip("Node has no DOM");

/** Imported late, since it does not load in Node. Its docs advise `transfer: false` for speed. */
async function coincidentRival(): Promise<Rival> {
  const { default: coincident } = await import("coincident/main");
  return {
    name: "coincident",
    start(script, rect) {
      const worker = new (coincident({ transfer: false }).Worker)(script);
      worker.proxy.rect = rect;
      return worker;
    },
  };
}

let pageResult: Promise<BlockingResult> | undefined;

/** One measurement serves both the calls' row and the frames'. */
function measurePage(context: SuiteContext): Promise<BlockingResult> {
  const { timeBox = 0, ...settings } = budget(context, 8000);
  pageResult ??= realClock
    .sleep(SETTLE_MS)
    .then(coincidentRival)
    .then((rival) => measureBlocking(SCRIPT, timeBox, undefined, { ...settings, rival }));
  return pageResult;
}

async function rectangles(context: SuiteContext): Promise<Findings> {
  if (context.engine === "node") return NO_DOM;
  const { measurement, lacking } = await measurePage(context);
  if (lacking[STRETTO]) return skip(lacking[STRETTO]);
  const [best] = measurement.variants
    .filter(({ name }) => WAYS.some((way) => way === name))
    .sort((a, b) => a.time.value - b.time.value);
  const targets: Targets = context.engine === "webkit" ? {} : { [best.name]: SPEED_UP };
  return toFindings(measurement, targets);
}

async function frameRate(context: SuiteContext): Promise<Findings> {
  if (context.engine === "node") return NO_DOM;
  const { frames, lacking } = await measurePage(context);
  return frames ? toFindings(frames.intervals, { [AT_REST]: FRAME_RATE }) : skip(lacking[WHILE_CALLED]);
}

async function againstSynckit(context: SuiteContext): Promise<Findings> {
  if (context.engine !== "node") return skip("synckit runs only in Node");
  // Required, not imported, to keep it out of the page's bundle. Its worker ends with the process.
  const load = process.getBuiltinModule("node:module").createRequire(import.meta.url);
  const { createSyncFn }: typeof import("synckit") = load("synckit");
  const viaSynckit = createSyncFn<typeof box>(new URL("./synckit-worker.node.js", import.meta.url));
  return withLinkWorker(async (link) => {
    const contenders = [
      { name: STRETTO, run: (index: number) => link.sync.box(index) },
      { name: "synckit", run: (index: number) => viaSynckit(index) },
    ];
    const expected = [box(0), box(1)];
    let turn = 0;
    const check = (index: number, rect: unknown): void => checkRect(expected[index], rect);
    const workload = { next: () => turn++ % expected.length, check, checkEveryRun: true };
    return toFindings(await measure(contenders, workload, budget(context, 2000)), { synckit: SPEED_UP });
  });
}

async function memory(context: SuiteContext): Promise<Findings> {
  if (!isV8(context)) return skip(NO_HEAPS);
  if (context.engine === "node") {
    return withLinkWorker(async (link) => {
      const storm = (calls: number): void => {
        for (let i = 0; i < calls; i++) checkRect(box(i), link.sync.box(i));
      };
      storm(WARM_UP_CALLS);
      return { amounts: await growth(() => storm(CALLS), link) };
    });
  }
  return withRectWorker(SCRIPT, { rival: await coincidentRival() }, async ({ link, expected }) => {
    const storm = (calls: number): Promise<number> =>
      link.call.callRepeatedly(expected, Number.POSITIVE_INFINITY, calls);
    await storm(WARM_UP_CALLS);
    return { amounts: await growth(() => storm(CALLS)) };
  });
}

/** Calls for which the caller's thread waits. */
export const blocking: Suite = {
  name: "blocking",
  about: "link.sync at default options, for a rectangle",
  cases: [
    { name: "getBoundingClientRect() from a worker", measure: rectangles },
    { name: "time between the page's frames", measure: frameRate },
    { name: "the main thread blocks on a worker", measure: againstSynckit },
    { name: "memory over 1,000,000 calls", measure: memory },
  ],
};

// The inside of a process or page that runs entries for `stretto bench`.
import { realClock } from "../../measure/index.ts";
import type { Entry } from "../../plan/index.ts";
import type { Environment } from "../../results/format.ts";
import { currentEnvironment, type Outcome, PAUSE_BETWEEN_ENTRIES, runEntry } from "../index.ts";

/** Suites that are not the lab's own, as `npm run bench` brings them. */
export interface AddedSuites {
  /** The URL of a module that exports them as `SUITES`. For a browser, a path below one of `roots`. */
  url: string;
  /** More folders to serve to a browser, by their URL prefixes. */
  roots?: Record<string, string>;
  /** Plain data, which those suites find in their context. */
  settings?: unknown;
}

/** What a session is to run. */
export interface Order {
  entries: Entry[];
  quick: boolean;
  device: string;
  /** Whether to rest between entries. */
  pause: boolean;
  added?: AddedSuites;
  /** See `SuiteContext`. */
  cpuUrl?: string;
}

/** What a session tells its host. */
export type Notice =
  | { kind: "ready"; environment: Environment }
  | { kind: "progress"; fraction: number }
  | { kind: "outcome"; outcome: Outcome };

/** The least time between notices of progress, in ms. Each one disturbs the measurement a little. */
const NOTICE_GAP = 1000;

/** Runs the entries in turn. `tell` resolves once the host has the notice. */
export async function runSession(order: Order, tell: (notice: Notice) => Promise<void>): Promise<void> {
  const { quick, device, added, cpuUrl } = order;
  const suites = added && (await import(added.url)).SUITES;
  const options = { quick, device, cpuUrl, suites, settings: added?.settings };
  await tell({ kind: "ready", environment: currentEnvironment(device) });
  for (const [index, entry] of order.entries.entries()) {
    if (order.pause && index > 0) await realClock.sleep(PAUSE_BETWEEN_ENTRIES);
    let toldAt = realClock.now();
    const onProgress = (fraction: number): void => {
      if (realClock.now() - toldAt < NOTICE_GAP) return;
      toldAt = realClock.now();
      // If the host has gone, the outcome will not reach it either, and that ends the session.
      tell({ kind: "progress", fraction }).catch(() => {});
    };
    await tell({ kind: "outcome", outcome: await runEntry(entry, { ...options, onProgress }) });
  }
}

/** The path of a request that a page holds open for as long as it lives. */
export const LIFELINE_PATH = "/lifeline";

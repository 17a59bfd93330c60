// Gives each trial a process or a frame of its own.
import { askNode } from "../../launcher/processes.ts";
import { realClock } from "../../measure/index.ts";
import { assetUrl } from "../../run/assets.ts";
import type { TrialOrder, TrialResult } from "./trial/protocol.ts";

const inPage = typeof document !== "undefined";

/** Time for the browser to end the last trial's worker, in ms. */
const SETTLE_MS = 50;

/** Where a trial's files are: the modules of trial/ in Node, and their bundles in a page. */
export function trialFolder(): URL {
  return inPage ? assetUrl() : new URL("./trial/", import.meta.url);
}

function inProcess(order: TrialOrder, folder: URL, signal: AbortSignal): Promise<TrialResult> {
  return askNode(new URL("process.js", folder), order, { signal });
}

async function inFrame(order: TrialOrder, folder: URL, signal: AbortSignal): Promise<TrialResult> {
  await realClock.sleep(SETTLE_MS);
  signal.throwIfAborted();
  const frame = document.createElement("iframe");
  // It stays in view, since a browser gives no animation frames to one that is hidden.
  frame.style.cssText = "position: fixed; right: 0; bottom: 0; width: 8px; height: 8px; border: 0";
  frame.ariaHidden = "true";
  frame.tabIndex = -1;
  frame.src = new URL("trial.html", folder).href;
  // Frames share the page's cache of compiled code, which goes by URL. A new URL has the library compiled anew.
  const way = { ...order.way, main: `${order.way.main}?${Math.random()}` };
  const ended = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      const onMessage = ({ source, data }: MessageEvent<TrialResult | string>): void => {
        if (source !== frame.contentWindow) return;
        if (typeof data === "string") reject(new Error(data));
        else resolve(data);
      };
      addEventListener("message", onMessage, { signal: ended.signal });
      signal.addEventListener("abort", () => reject(signal.reason), { signal: ended.signal });
      // The braces matter: WebKit gives the wrong `source` to a message that is posted by a tail call.
      frame.onload = () => {
        frame.contentWindow?.postMessage({ ...order, way }, location.origin);
      };
      document.body.append(frame);
    });
  } finally {
    ended.abort();
    frame.remove();
  }
}

/** Runs a trial from the files in `folder`. Its process or frame is ended if `signal` aborts. */
export const launchTrial: typeof inProcess = inPage ? inFrame : inProcess;

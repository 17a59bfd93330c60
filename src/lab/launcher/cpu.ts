// Reads the CPU time of the browsers that this process has started, which a page cannot do for itself. Linux only.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Route } from "../server/index.ts";

const CPU_PATH = "/cpu-time";

/** The command lines of the processes in which Chromium, Firefox and WebKit run pages and their workers. */
const CONTENT_PROCESS = /--type=renderer|-contentproc.*\btab\b|WebKitWebProcess/;

/** A process or thread may end while it is being read, and then counts as empty. */
function read(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function threadsOf(pid: string): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

function descendants(pid: string): string[] {
  const children = threadsOf(pid).flatMap((thread) => read(`${thread}/children`).split(" ").filter(Boolean));
  return children.flatMap((child) => [child, ...descendants(child)]);
}

/** The nanoseconds that each thread had run when it was last seen. One that has ended stays, so the sum never falls. */
const threadTimes = new Map<string, number>();

/** The milliseconds of CPU time that the page processes have used so far. */
function browserCpuTime(): number | undefined {
  const pages = descendants(String(process.pid)).filter((pid) => CONTENT_PROCESS.test(read(`/proc/${pid}/cmdline`)));
  if (pages.length === 0) return undefined;
  for (const thread of pages.flatMap(threadsOf)) {
    const nanoseconds = Number(read(`${thread}/schedstat`).split(" ")[0]);
    if (nanoseconds > 0) threadTimes.set(thread, nanoseconds);
  }
  return [...threadTimes.values()].reduce((sum, nanoseconds) => sum + nanoseconds, 0) / 1e6;
}

/** Where `cpuRoute` answers, if this system tells of its processes and their times. */
export function cpuUrl(): string | undefined {
  const files = ["/proc/self/schedstat", `/proc/self/task/${process.pid}/children`];
  return files.every(existsSync) ? CPU_PATH : undefined;
}

/** Answers `{ ms }`: the CPU time so far, or with `?over=N` that of the next N ms, which leaves out the request's own. */
export const cpuRoute: Route = async ({ path, query }) => {
  if (path !== CPU_PATH) return undefined;
  let ms = browserCpuTime();
  if (ms !== undefined && query.has("over")) {
    await sleep(Number(query.get("over")));
    ms = (browserCpuTime() ?? ms) - ms;
  }
  return { body: JSON.stringify({ ms }) };
};

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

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

/** Whether the CPU time of a browser can be read here. */
export const CAN_READ_CPU: boolean = existsSync("/proc/self/schedstat");

/** The milliseconds of CPU time that the page processes of our own browsers have used so far. Linux only. */
export function browserCpuTime(): number | undefined {
  const pages = descendants(String(process.pid)).filter((pid) => CONTENT_PROCESS.test(read(`/proc/${pid}/cmdline`)));
  if (pages.length === 0 || !CAN_READ_CPU) return undefined;
  for (const thread of pages.flatMap(threadsOf)) {
    const nanoseconds = Number(read(`${thread}/schedstat`).split(" ")[0]);
    if (nanoseconds > 0) threadTimes.set(thread, nanoseconds);
  }
  return [...threadTimes.values()].reduce((sum, nanoseconds) => sum + nanoseconds, 0) / 1e6;
}

/** The share of one core that those processes use over the next `ms`. */
export async function browserCpuShare(ms: number): Promise<number | undefined> {
  const before = browserCpuTime();
  if (before === undefined) return undefined;
  await sleep(ms);
  return ((browserCpuTime() ?? before) - before) / ms;
}

/** Holds this process, and all that it starts, to one core. Returns the undo, or nothing where there is no taskset. */
export function pinToOneCore(): (() => void) | undefined {
  const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(read("/proc/self/status"))?.[1];
  if (!allowed) return undefined;
  const allow = (cores: string): void => void execFileSync("taskset", ["-pc", cores, String(process.pid)]);
  try {
    allow(String(Number.parseInt(allowed, 10)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
  return () => allow(allowed);
}

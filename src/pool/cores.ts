import { FOR_SERVERS } from "../core/build.ts";
import { builtin, coreCount, isDeno } from "../core/platform.ts";

/** Gives a file's text, or "" if there is none or it may not be read. */
type Read = (path: string) => string;

/**
 * A line of /proc/self/mountinfo for control groups: the group that is mounted, where, "2" for version 2, and the
 * options.
 */
const MOUNT = /^\S+ \S+ \S+ (\S+) (\S+) .* - cgroup(2?) \S+ (\S+)$/gm;
/** Stands in for that file where it cannot be read. */
const USUAL_MOUNTS = "0 0 0 / /sys/fs/cgroup/cpu rw - cgroup none cpu\n0 0 0 / /sys/fs/cgroup rw - cgroup2 none rw";

/**
 * The cores that Linux's control groups allow this process, or Infinity. Its own group or any above it may set the
 * limit.
 */
export function cpuQuota(read: Read): number {
  const groups = read("/proc/self/cgroup");
  const quotas: number[] = [];
  for (const [, root, folder, isVersion2, flags] of (read("/proc/self/mountinfo") || USUAL_MOUNTS).matchAll(MOUNT)) {
    if (!isVersion2 && !flags.split(",").includes("cpu")) continue;
    const group = (isVersion2 ? /^0::(.*)$/m : /^\d+:(?:[^:]*,)?cpu(?:,[^:]*)?:(.*)$/m).exec(groups)?.[1] ?? "";
    // A container may have only its own group mounted, and still see that group's full path.
    const below = `${group}/`.startsWith(`${root}/`) ? group.slice(root.length) : group;
    for (const names = [folder, ...below.split("/").filter(Boolean)]; names.length > 0; names.pop()) {
      const readFile = (name: string): string => read(`${names.join("/")}/${name}`);
      const [quota, period] = isVersion2
        ? readFile("cpu.max").split(" ")
        : [readFile("cpu.cfs_quota_us"), readFile("cpu.cfs_period_us")];
      quotas.push(Number(quota) / Number(period));
    }
  }
  return Math.min(...quotas.filter((quota) => quota > 0));
}

function readIfAllowed(path: string): string {
  try {
    return builtin<typeof import("node:fs")>("fs")?.readFileSync(path, "utf8") ?? "";
  } catch {
    return "";
  }
}

let knownQuota: number | undefined;

/**
 * How many workers can really run at once: at least 1.
 *
 * Node 20's core count ignores the CPU quota, and later versions ignore a quota below one core. So the quota is read
 * from the files, once. Under Node's permission model such a read throws, which is caught. Deno would prompt the user
 * for permission, and its own count respects the quota, so nothing is read there.
 */
export function usableCores(): number {
  knownQuota ??= FOR_SERVERS && !isDeno ? cpuQuota(readIfAllowed) : Infinity;
  return Math.max(1, Math.min(coreCount(), Math.ceil(knownQuota)));
}

// Reads STRETTO_PACKAGES, and warns of a name in it that no thread of the process has a file for.
import { closeSync, openSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { getEnvironmentData, isMainThread, setEnvironmentData } from "node:worker_threads";
import { badOption } from "../../core/options.ts";
import { isInstalled } from "./installed.ts";
import { checkPluginOptions } from "./options.ts";

const STANDARD_ERROR = 2;

/**
 * A server may never exit, so names that are not even installed are warned of after this many ms, and not only at exit.
 */
const START_TIME = 2000;

/** The names, with what the threads have found out. */
export interface NamedPackages {
  readonly names: readonly string[];
  /** In shared memory, a byte for each name. Any thread sets it to 1, once the name has matched or been warned of. */
  readonly settled: Uint8Array;
}

/** Writes at once, since the console of a worker, or of the thread that runs the hooks, may never be flushed. */
export function warn(message: string): void {
  writeSync(STANDARD_ERROR, `stretto: ${message}\n`);
}

/** Returns whether this call was the first for the name. */
export function settle({ names, settled }: NamedPackages, name: string): boolean {
  return Atomics.exchange(settled, names.indexOf(name), 1) === 0;
}

function readNames(): string[] {
  const text = process.env.STRETTO_PACKAGES ?? "";
  const packages = text.split(/[\s,]+/).filter(Boolean);
  try {
    checkPluginOptions({ packages });
  } catch {
    throw badOption(`STRETTO_PACKAGES must name packages other than stretto, as in "pako,diff", not "${text}".`);
  }
  return packages;
}

/** Whether neither the working folder nor that of the thread's script has the package. */
function isAbsent(name: string): boolean {
  return ![".", dirname(process.argv[1] ?? ".")].some((folder) => isInstalled(name, folder));
}

/**
 * Whether this worker is the first of the process to warn of a name. If the thread that created the workers has not
 * loaded this file, they share no `settled` bytes. So each tries to create the same empty file, and only one succeeds.
 */
function isFirstWorker(name: string): boolean {
  const file = `stretto-warned-${process.pid}-${performance.timeOrigin}-${encodeURIComponent(name)}`;
  try {
    closeSync(openSync(join(tmpdir(), file), "wx"));
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "EEXIST";
  }
}

function warnOfAbsent(name: string): void {
  warn(`"${name}" is in STRETTO_PACKAGES, but no package of that name is installed. Check its spelling.`);
}

function warnOfUnloaded(name: string): void {
  warn(`"${name}" is in STRETTO_PACKAGES, but matched no file that this process loaded.`);
}

function watchFromMainThread(packages: NamedPackages): void {
  const atStart = (): void => {
    for (const name of packages.names) if (isAbsent(name) && settle(packages, name)) warnOfAbsent(name);
  };
  setTimeout(atStart, START_TIME).unref();
  process.once("exit", () => {
    atStart();
    for (const name of packages.names) if (settle(packages, name)) warnOfUnloaded(name);
  });
}

/** Gives the named packages. The first thread to ask does the warning, and its workers inherit its record. */
export function watchPackages(): NamedPackages {
  const names = readNames();
  // A worker may have been given other names.
  const key = `stretto.packages.1 ${names}`;
  const inherited = getEnvironmentData(key) as NamedPackages | undefined;
  if (inherited) return inherited;
  const packages = { names, settled: new Uint8Array(new SharedArrayBuffer(names.length)) };
  if (names.length === 0) return packages;
  setEnvironmentData(key, packages);
  if (isMainThread) watchFromMainThread(packages);
  // A worker cannot know what the others load, and may be terminated at any time.
  else for (const name of names) if (isAbsent(name) && isFirstWorker(name)) warnOfAbsent(name);
  return packages;
}

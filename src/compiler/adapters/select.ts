// Decides, from a file's path alone, whether and how it is compiled, and notices the packages that match no file.
import { readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { TransformOptions } from "../types.ts";
import { isInstalled, locatePackage } from "./installed.ts";
import type { FilePattern, PluginOptions } from "./options.ts";

/** The extensions of JavaScript and TypeScript. */
export const SCRIPT: RegExp = /\.(?:[cm]?[jt]s|[jt]sx)$/;

/** Stretto's own files, in any copy of it. They are never compiled: the runtime would then call itself to suspend. */
const OWN_CODE = /^(dist|src)\/(?!lab\/)/;

const INSTALLED_NAME = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//;

/** What the package.json files above a folder say of it. */
interface Owner {
  readonly name?: string;
  /** The folder of the file that gave `name`. */
  readonly root?: string;
  readonly type?: string;
}

const withSlashes = (path: string): string => path.replaceAll(sep, "/");

function readManifest(folder: string): Owner | undefined {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trimStart());
  } catch {
    // Most folders have none, and a broken one is the bundler's to report.
    return undefined;
  }
}

function ownerOf(folder: string, cache: Map<string, Owner>): Owner {
  let owner = cache.get(folder);
  if (owner) return owner;
  const manifest = readManifest(folder);
  const isTop = dirname(folder) === folder || folder.endsWith(`${sep}node_modules`);
  if (manifest?.name) owner = { name: manifest.name, root: folder, type: manifest.type };
  else {
    const outer = isTop ? {} : ownerOf(dirname(folder), cache);
    owner = manifest ? { ...outer, type: manifest.type } : outer;
  }
  cache.set(folder, owner);
  return owner;
}

function matcherOf(patterns: FilePattern): (path: string) => boolean {
  const tests = [patterns].flat().map((pattern): ((path: string) => boolean) => {
    if (typeof pattern !== "string") return (path) => path.search(pattern) >= 0;
    const matches = picomatch(pattern, { dot: true });
    return (path) => matches(path) || matches(withSlashes(relative(".", path)));
  });
  return (path) => tests.some((test) => test(path));
}

/** Picks the files to compile. Its two methods give warnings, and between them only one for each name in `packages`. */
export interface Selector {
  /** The options to compile a file with, or undefined if it is to be left alone. */
  (filename: string): TransformOptions | undefined;
  /**
   * For the end of a build that holds the whole app: the names that no file has matched. `files` are the build's files,
   * since those that came from a cache have not passed through the selector.
   */
  unmatched(files?: Iterable<string>): string[];
  /**
   * For whoever sees only part of an app, as a dev server or a server's build does: the names that no file can match,
   * since the project in `folder` has no such package.
   */
  notInstalled(folder: string): string[];
}

/** `setting` is what the warnings call the list of packages. `onMatch` hears of each name in it that a file matches. */
export function createSelector(
  options: PluginOptions,
  setting: string = "the option packages",
  onMatch?: (name: string) => void,
): Selector {
  const packages = new Set(options.packages);
  /** The names that have neither matched a file nor been warned of. */
  const waiting = new Set(packages);
  const isIncluded = matcherOf(options.include ?? /./);
  const isExcluded = matcherOf(options.exclude ?? []);
  const owners = new Map<string, Owner>();
  // pnpm makes an alias a link to a folder that has only the package's own name.
  const namesByFolder = new Map([...packages].map((name) => [locatePackage(name, "."), name]));

  function select(filename: string): TransformOptions | undefined {
    const path = withSlashes(filename);
    if (!SCRIPT.test(path) || path.includes("\0") || isExcluded(path)) return undefined;
    const { name = "", root = "", type } = ownerOf(dirname(filename), owners);
    if (name === "stretto" && OWN_CODE.test(withSlashes(relative(root, filename)))) return undefined;
    // Try each name that the package may go by. One that is installed under an alias has that name only in its folder's
    // path. A linked one is outside node_modules, and has its name only in its package.json.
    const matched = [name, INSTALLED_NAME.exec(path)?.[1] ?? "", namesByFolder.get(root) ?? ""].filter((one) =>
      packages.has(one),
    );
    for (const one of matched) waiting.delete(one);
    for (const one of matched) onMatch?.(one);
    const all = matched.length > 0;
    if (!all && !isIncluded(path)) return undefined;
    const format = type === "module" && !/\.c[jt]s$/.test(path) ? "module" : undefined;
    // Read for each file, since Vite tells its plugin only later whether it is serving.
    return { filename, all, format, development: options.development };
  }

  function warnOf(names: string[], problem: string): string[] {
    for (const name of names) waiting.delete(name);
    return names.map((name) => `"${name}" is in ${setting}, but ${problem}`);
  }

  function unmatched(files: Iterable<string> = []): string[] {
    if (waiting.size > 0) for (const file of files) select(file);
    const advice = "Check its spelling, and that it is imported, and neither external nor excluded.";
    return warnOf([...waiting], `matched no file of this build. ${advice}`);
  }

  function notInstalled(folder: string): string[] {
    const names = [...waiting].filter((name) => !isInstalled(name, folder));
    return warnOf(names, `no package of that name is installed for ${folder}. Check its spelling.`);
  }

  return Object.assign(select, { unmatched, notInstalled });
}

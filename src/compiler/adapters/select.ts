// Decides, from a file's path alone, whether and how it is compiled.
import { readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import type { TransformOptions } from "../types.ts";
import type { FilePattern, PluginOptions } from "./options.ts";

/** The extensions of JavaScript and TypeScript. */
export const SCRIPT: RegExp = /\.(?:[cm]?[jt]s|[jt]sx)$/;

/** What compiled code runs on, in any copy of Stretto. Compiled, it would call itself to suspend. */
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

/** Makes the function that gives the options to compile a file with, or undefined if it is to be left alone. */
export function createSelector(options: PluginOptions): (filename: string) => TransformOptions | undefined {
  const packages = new Set<string | undefined>(options.packages);
  const isIncluded = matcherOf(options.include ?? /./);
  const isExcluded = matcherOf(options.exclude ?? []);
  const owners = new Map<string, Owner>();
  return (filename) => {
    const path = withSlashes(filename);
    if (!SCRIPT.test(path) || path.includes("\0") || isExcluded(path)) return undefined;
    const { name, root = "", type } = ownerOf(dirname(filename), owners);
    if (name === "stretto" && OWN_CODE.test(withSlashes(relative(root, filename)))) return undefined;
    // An alias is known only by its folder, and a linked package only by its manifest.
    const all = packages.has(name) || packages.has(INSTALLED_NAME.exec(path)?.[1]);
    if (!all && !isIncluded(path)) return undefined;
    const format = type === "module" && !/\.c[jt]s$/.test(path) ? "module" : undefined;
    // Read for each file, since Vite tells its plugin only later whether it is serving.
    return { filename, all, format, development: options.development };
  };
}

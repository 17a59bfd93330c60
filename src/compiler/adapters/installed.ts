// Tells whether a project has a package, without a build that would load it.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** These also name the packages that are not in a node_modules above the project: nested, linked or zipped ones. */
const PACKAGE_LISTS = [
  "package.json",
  "package-lock.json",
  "node_modules/.package-lock.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
];

function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersAbove(dirname(folder))];
}

function mentions(file: string, name: string): boolean {
  const escaped = name.replaceAll(".", "\\.");
  // As in `"pako": "^2"`, `pako@2.1.0:` and `"name": "pako"`.
  const mention = new RegExp(`[\\s"':]${escaped}["']?[@:]|"name": *"${escaped}"`);
  return existsSync(file) && mention.test(readFileSync(file, "utf8"));
}

/** The real folder of the package that a file in `folder` imports by a name. Unlike Node, bundlers skip `NODE_PATH`. */
export function locatePackage(name: string, folder: string): string | undefined {
  const paths = foldersAbove(resolve(folder)).map((above) => join(above, "node_modules", name));
  const found = paths.find((path) => existsSync(path));
  return found && realpathSync(found);
}

/** Whether a file in this folder can import a package. */
export function isImportable(name: string, folder: string): boolean {
  return locatePackage(name, folder) !== undefined;
}

/** Whether a folder, or one above it, has a package in its node_modules, its manifest or its lock file. */
export function isInstalled(name: string, folder: string): boolean {
  const isListedIn = (above: string): boolean => PACKAGE_LISTS.some((list) => mentions(join(above, list), name));
  return isImportable(name, folder) || foldersAbove(resolve(folder)).some(isListedIn);
}

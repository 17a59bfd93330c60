// The plugin for esbuild, which Vite before version 8 uses too.
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { transform } from "../transform.ts";
import { RUNTIME, RUNTIME_PATH } from "./runtime.ts";
import { SCRIPT, type Selector } from "./select.ts";

interface Import {
  readonly path: string;
  readonly kind: string;
  readonly importer: string;
  readonly resolveDir: string;
  readonly pluginData: unknown;
}

/** What esbuild gives a plugin's `setup`, as far as it is used. */
export interface Build {
  readonly initialOptions: {
    loader?: Record<string, string>;
    platform?: string;
    absWorkingDir?: string;
    logLevel?: string;
  };
  resolve(path: string, options: object): Promise<{ errors: unknown[] }>;
  onResolve(options: { filter: RegExp }, callback: (request: Import) => Promise<object | undefined>): void;
  onLoad(
    options: { filter: RegExp; namespace: string },
    callback: (file: { path: string }) => Promise<object | undefined>,
  ): void;
  onEnd(callback: (result: { errors: unknown[]; warnings: object[] }) => void): void;
}

/** Tags the plugin's own call of `build.resolve`, which runs its `onResolve` hook again and would recurse for ever. */
const ASKING = Symbol("stretto");

function resolveRuntime(build: Build): void {
  build.onResolve({ filter: new RegExp(`^${RUNTIME}$`) }, async ({ path, kind, importer, resolveDir, pluginData }) => {
    if (pluginData === ASKING) return undefined;
    const { errors } = await build.resolve(path, { kind, importer, resolveDir, pluginData: ASKING });
    return errors.length > 0 ? { path: RUNTIME_PATH, sideEffects: false } : undefined;
  });
}

/** Adds warnings to a build's result, and prints them. Of those that `onEnd` returns, `esbuild.build` prints none. */
export function warnAtEnd(build: Build, getWarnings: (hasFailed: boolean) => string[]): void {
  const isQuiet = ["silent", "error"].includes(build.initialOptions.logLevel ?? "");
  build.onEnd(({ errors, warnings }) => {
    for (const text of getWarnings(errors.length > 0)) {
      warnings.push({ id: "", pluginName: "stretto", text, location: null, notes: [], detail: undefined });
      if (!isQuiet) console.warn(`stretto: ${text}`);
    }
  });
}

/** Has a build compile the files that `select` picks. */
export function setUpCompiler(build: Build, select: Selector): void {
  resolveRuntime(build);
  // Warnings are kept until the build ends. If `onLoad` returned them for a file that it leaves as it is, other plugins
  // could not load that file.
  const pending: string[] = [];
  warnAtEnd(build, () => pending.splice(0));
  build.onLoad({ filter: SCRIPT, namespace: "file" }, async ({ path }) => {
    const selected = select(path);
    if (!selected) return undefined;
    // A file that cannot be read may be a virtual one that another plugin loads. If not, esbuild reports it.
    const source = await readFile(path, "utf8").catch(() => "");
    if (!source) return undefined;
    const { code, map, warnings } = transform(source, selected);
    pending.push(...warnings.map(({ message }) => message));
    if (!map) return undefined;
    const encodedMap = Buffer.from(JSON.stringify(map)).toString("base64");
    return {
      contents: `${code}\n//# sourceMappingURL=data:application/json;base64,${encodedMap}`,
      loader: build.initialOptions.loader?.[extname(path)] ?? extname(path).replace(/^\.[cm]?/, ""),
    };
  });
}

// Vite builds each worker as a classic script, and fails if the worker has a top-level `await`.
//
// `worker.format: "es"` would cure that, but for all workers at once, and those that are started as classic scripts
// would break. So only a worker that awaits is changed: it is built as one module, inside an async function. That runs
// however the worker is started.
import { readFile } from "node:fs/promises";
import { type ParseResult, parseSync } from "oxc-parser";
import { type Node, walkOwn } from "../ast.ts";
import { SCRIPT } from "./select.ts";

type Resolve = (specifier: string, importer: string) => Promise<string | undefined>;

function awaitsAtTopLevel({ program }: ParseResult): boolean {
  let found = false;
  walkOwn(program as unknown as Node, (node) => {
    found ||= node.type === "AwaitExpression" || node.await === true || node.kind === "await using";
  });
  return found;
}

/** The specifiers that a file imports for more than types. */
function importsOf({ module }: ParseResult, source: string): string[] {
  const imported = module.staticImports.filter(
    ({ entries }) => entries.length === 0 || entries.some(({ isType }) => !isType),
  );
  const passedOn = module.staticExports.flatMap(({ entries }) => entries.filter(({ isType }) => !isType));
  const dynamic = module.dynamicImports.flatMap(
    ({ moduleRequest: { start, end } }) => /^["'`]([^"'`]+)["'`]$/.exec(source.slice(start, end))?.[1] ?? [],
  );
  return [...[...imported, ...passedOn].flatMap(({ moduleRequest }) => moduleRequest?.value ?? []), ...dynamic];
}

/** Follows a worker's imports. The build cannot tell: Rolldown needs the format before it loads any module. */
async function hasTopLevelAwait(entry: string, resolve: Resolve): Promise<boolean> {
  const files = new Set([entry]);
  for (const file of files) {
    // What cannot be read, parsed or resolved here is the build's to supply or to report.
    const source = await readFile(file, "utf8").catch(() => "");
    const parsed = parseSync(file, source);
    if (source.includes("await") && awaitsAtTopLevel(parsed)) return true;
    for (const specifier of importsOf(parsed, source)) {
      const path = await resolve(specifier, file).catch(() => undefined);
      if (path && SCRIPT.test(path)) files.add(path);
    }
  }
  return false;
}

/** Makes the plugin for the build of one worker. */
export function topLevelAwait(withRolldown: boolean): object {
  const inOneFile = withRolldown ? { codeSplitting: false } : { inlineDynamicImports: true };
  let resolve: Resolve | undefined;
  let isWrapped = false;
  return {
    name: "stretto:top-level-await",
    configResolved(config: { worker: { format: string }; createResolver(): Resolve }): void {
      // Another plugin may have asked for modules.
      if (config.worker.format === "iife") resolve = config.createResolver();
    },
    async options({ input }: { input: string }): Promise<void> {
      isWrapped = !!resolve && (await hasTopLevelAwait(input, resolve));
    },
    outputOptions: (options: object): object | null => (isWrapped ? { ...options, ...inOneFile, format: "es" } : null),
    intro: (): string => (isWrapped ? '(async () => { "use strict";' : ""),
    // A rejected promise would not fire the Worker's `error` event, as a module that throws does. `reportError` fires
    // it.
    outro: (): string => (isWrapped ? "})().catch((error) => reportError(error));" : ""),
  };
}

// Compiles files as Node loads them.
import { writeSync } from "node:fs";
import type { LoadFnOutput } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { badOption } from "../../core/options.ts";
import { transform } from "../transform.ts";
import type { TransformOptions, TransformResult } from "../types.ts";
import { checkPluginOptions } from "./options.ts";
import { OWN_RUNTIME } from "./runtime.ts";
import { createSelector } from "./select.ts";

type Format = NonNullable<TransformOptions["format"]>;

const STANDARD_ERROR = 2;

/** By its full path, so that it is found from any file. */
const RUNTIMES: Record<Format, string> = { module: OWN_RUNTIME.href, commonjs: fileURLToPath(OWN_RUNTIME) };

function namedPackages(): string[] {
  const text = process.env.STRETTO_PACKAGES ?? "";
  const packages = text.split(/[\s,]+/).filter(Boolean);
  try {
    checkPluginOptions({ packages });
  } catch {
    throw badOption(`STRETTO_PACKAGES must name packages other than stretto, as in "pako,diff", not "${text}".`);
  }
  return packages;
}

function isDevelopment(): boolean {
  const text = process.env.STRETTO_DEVELOPMENT ?? "";
  if (!/^(1|true|0|false|)$/.test(text)) throw badOption(`STRETTO_DEVELOPMENT must be 1 or 0, not "${text}".`);
  return text === "1" || text === "true";
}

const select = createSelector({ packages: namedPackages(), development: isDevelopment() });

/** Where Node has not settled on a format, it takes a file for CommonJS unless that does not parse. */
function transformAs(source: string, options: TransformOptions, format: Format | undefined): TransformResult {
  if (format) return transform(source, { ...options, format, runtime: RUNTIMES[format] });
  try {
    return transformAs(source, options, "commonjs");
  } catch {
    return transformAs(source, options, "module");
  }
}

/** Gives the code to run for a file, with its source map. `nodeFormat` is Node's word, such as "module-typescript". */
export function compileFile(source: string, filename: string, nodeFormat: string | undefined): string {
  const options = select(filename);
  if (!options) return source;
  const format = /^(module|commonjs)/.exec(nodeFormat ?? "")?.[0] as Format | undefined;
  const { code, map, warnings } = transformAs(source, options, format);
  // The console of the thread that runs the hooks may never be flushed.
  for (const { message } of warnings) writeSync(STANDARD_ERROR, `stretto: ${message}\n`);
  if (!map) return source;
  const json = JSON.stringify({ ...map, sources: [pathToFileURL(filename).href] });
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(json).toString("base64")}\n`;
}

/** Compiles an ES module that Node has read. CommonJS is left to its own loader, which keeps `require` whole. */
export function compileLoaded(url: string, loaded: LoadFnOutput): LoadFnOutput {
  const { format, source } = loaded;
  if (!url.startsWith("file:") || !format?.startsWith("module") || !source) return loaded;
  const text = typeof source === "string" ? source : new TextDecoder().decode(source);
  return { ...loaded, source: compileFile(text, fileURLToPath(url), format) };
}

/** The hook for `module.register`. */
export async function load(
  url: string,
  context: object,
  next: (url: string, context: object) => Promise<LoadFnOutput>,
): Promise<LoadFnOutput> {
  return compileLoaded(url, await next(url, context));
}

// Compiles the text of a file that Node is loading.
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { badOption } from "../../core/options.ts";
import { transform } from "../transform.ts";
import type { SourceMap, TransformOptions, TransformResult } from "../types.ts";
import { type NamedPackages, settle, warn } from "./node-packages.ts";
import { OWN_RUNTIME, RUNTIME_PATH } from "./runtime.ts";
import { createSelector } from "./select.ts";
import { chainMaps } from "./source-maps.ts";

type Format = NonNullable<TransformOptions["format"]>;

/**
 * Gives the code to run for a file, with its source map. `nodeFormat` is Node's word, such as "module-typescript".
 * `canRequireModules` is whether the file's `require` will be able to load an ES module.
 */
export type CompileFile = (
  source: string,
  filename: string,
  nodeFormat: string | null | undefined,
  canRequireModules: boolean,
) => string;

const MAP_COMMENT = "//# sourceMappingURL=data:application/json;base64,";
const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json;(?:charset=utf-8;)?base64,([\w+/=]+)\s*$/;

/** Recognises compiled code even after another loader has reformatted it, and changed its import of the runtime. */
const COMPILED = /\b__runtime[12]\b/;

/** Matches the tag where it is written as a marking comment, and not where prose or a string mentions it. */
const COMMENT_MARK = /^\s*(?:\/\*\*?|\*|\/\/)\s*@preempt\b|\/\*\*?\s*@preempt\s*\*\//m;

function isDevelopment(): boolean {
  const text = process.env.STRETTO_DEVELOPMENT ?? "";
  if (!/^(1|true|0|false|)$/.test(text)) throw badOption(`STRETTO_DEVELOPMENT must be 1 or 0, not "${text}".`);
  return text === "1" || text === "true";
}

/** The runtime for each format, by its full path, so that it is found from any file. */
function runtimesFor(canRequireModules: boolean): Record<Format, string> {
  return { module: OWN_RUNTIME.href, commonjs: canRequireModules ? RUNTIME_PATH : RUNTIME_PATH.replace(/js$/, "cjs") };
}

/** Where Node has not settled on a format, it takes a file for CommonJS unless that does not parse. */
function transformAs(
  source: string,
  options: TransformOptions,
  format: Format | undefined,
  runtimes: Record<Format, string>,
): TransformResult {
  if (format) return transform(source, { ...options, format, runtime: runtimes[format] });
  try {
    return transformAs(source, options, "commonjs", runtimes);
  } catch {
    return transformAs(source, options, "module", runtimes);
  }
}

/** The map that ends a text, as one does that another loader such as tsx has made. */
function inlineMapOf(source: string): SourceMap | undefined {
  const [, encoded] = INLINE_MAP.exec(source) ?? [];
  try {
    const map = encoded && JSON.parse(Buffer.from(encoded, "base64").toString());
    return typeof map?.mappings === "string" ? map : undefined;
  } catch {
    // Node ignores a broken map too.
    return undefined;
  }
}

/** Whether a loader that went before has removed the comments that mark functions in the file. */
function hasLostMarks(source: string, filename: string): boolean {
  if (source.includes("@preempt") || !INLINE_MAP.test(source)) return false;
  return existsSync(filename) && COMMENT_MARK.test(readFileSync(filename, "utf8"));
}

export function createCompiler(packages: NamedPackages): CompileFile {
  const settings = { packages: [...packages.names], development: isDevelopment() };
  const select = createSelector(settings, undefined, (name) => settle(packages, name));
  // A file can pass both a hook and the CommonJS loader.
  const warned = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  };

  return (source, filename, nodeFormat, canRequireModules) => {
    const options = select(filename);
    if (!options || COMPILED.test(source)) return source;
    if (!options.all && hasLostMarks(source, filename)) {
      warnOnce(`${filename}: Another loader has removed its @preempt comments. Mark with "use preempt" instead.`);
    }
    const format = /^(module|commonjs)/.exec(nodeFormat ?? "")?.[0] as Format | undefined;
    const { code, map, warnings } = transformAs(source, options, format, runtimesFor(canRequireModules));
    for (const { message } of warnings) warnOnce(message);
    if (!map) return source;
    const earlier = inlineMapOf(source);
    const whole = earlier ? chainMaps(map, earlier) : { ...map, sources: [pathToFileURL(filename).href] };
    return `${code}\n${MAP_COMMENT}${Buffer.from(JSON.stringify(whole)).toString("base64")}\n`;
  };
}

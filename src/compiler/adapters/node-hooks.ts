// The load hooks of stretto/register, which see what is imported.
import { readFileSync } from "node:fs";
import type { LoadFnOutput } from "node:module";
import { fileURLToPath } from "node:url";
import { type CompileFile, createCompiler } from "./node.ts";
import type { NamedPackages } from "./node-packages.ts";

interface Context {
  /** Undefined for a file that is required. */
  readonly importAttributes?: object;
}

type LoadHook = (url: string, context: Context, next: (url: string, context: Context) => LoadFnOutput) => LoadFnOutput;

/** The last release of each line that runs imported CommonJS outside its loader as soon as there is any load hook. */
const LAST_FAULTY: Record<number, [minor: number, patch: number]> = {
  22: [22, 2],
  23: [11, 1],
  24: [11, 0],
  25: [0, 0],
};

function isFaultyRelease(): boolean {
  const [major, minor, patch] = process.versions.node.split(".").map(Number);
  const last = LAST_FAULTY[major];
  return !!last && (minor - last[0] || patch - last[1]) <= 0;
}

/** Without a byte order mark, which decoding drops anyway. */
function textOf(source: NonNullable<LoadFnOutput["source"]>): string {
  return typeof source === "string" ? source.replace(/^\uFEFF/, "") : new TextDecoder().decode(source);
}

/**
 * Whether this is a CommonJS file that no hook has changed. Such a file is left to Node's CommonJS loader, which gives
 * it a full `require`. It is compiled there, by the patch in register.ts.
 */
function isPlainCommonJs(url: string, { format, source }: LoadFnOutput): boolean {
  if (format !== "commonjs") return false;
  try {
    return !source || textOf(source) === textOf(readFileSync(new URL(url)));
  } catch {
    // Another hook has made it up.
    return false;
  }
}

function compileImported(compile: CompileFile, url: string, loaded: LoadFnOutput): LoadFnOutput {
  const { format, source } = loaded;
  if (!source || !/^(module|commonjs)(-typescript)?$/.test(format ?? "")) return loaded;
  const text = textOf(source);
  // When a hook supplies a CommonJS file's text, Node may give it a `require` that cannot load ES modules.
  const code = compile(text, fileURLToPath(url), format, false);
  return code === text ? loaded : { ...loaded, source: code };
}

/** A hook of `module.register` gives no text for CommonJS, and the faulty releases take that for an error. */
function loadOnFaultyRelease(...[url, context, next]: Parameters<LoadHook>): LoadFnOutput {
  try {
    return next(url, context);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ERR_INVALID_RETURN_PROPERTY_VALUE" || !/"source".* got (null|undefined)/.test(message)) throw error;
    return { format: "commonjs", source: readFileSync(new URL(url), "utf8") };
  }
}

/** Makes the hook for `module.registerHooks`. */
export function createLoadHook(compile: CompileFile): LoadHook {
  const isFaulty = isFaultyRelease();
  return (url, context, next) => {
    if (!url.startsWith("file:") || !context.importAttributes) return next(url, context);
    const loaded = isFaulty ? loadOnFaultyRelease(url, context, next) : next(url, context);
    if (!isPlainCommonJs(url, loaded)) return compileImported(compile, url, loaded);
    // On the faulty releases, this internal format sends the file to the CommonJS loader. Relying on it is safe, since
    // the list of those releases is fixed.
    return isFaulty ? { ...loaded, format: "commonjs-sync" as "commonjs" } : loaded;
  };
}

let compileOnHooksThread: CompileFile;

/** For `module.register`, which loads this file on a thread of its own. */
export function initialize(packages: NamedPackages): void {
  compileOnHooksThread = createCompiler(packages);
}

/** The hook for `module.register`. There, CommonJS that comes with its text does not reach the CommonJS loader. */
export async function load(
  url: string,
  context: Context,
  next: (url: string, context: Context) => Promise<LoadFnOutput>,
): Promise<LoadFnOutput> {
  const loaded = await next(url, context);
  return url.startsWith("file:") ? compileImported(compileOnHooksThread, url, loaded) : loaded;
}

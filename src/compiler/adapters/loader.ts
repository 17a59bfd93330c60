// `stretto/loader`: the compiler as a webpack-style loader, for Turbopack and Rspack.
import { dirname, isAbsolute, relative, sep } from "node:path";
import { isImportable } from "./installed.ts";
import { checkPluginOptions, type PluginOptions, textOf } from "./options.ts";
import { compileModule, type LoaderContext, type LoaderInput, withoutStack } from "./plugin-loader.ts";
import { RUNTIME, RUNTIME_PATH } from "./runtime.ts";
import { createSelector, type Selector } from "./select.ts";

export type { PluginOptions };

/** Selectors, keyed by the text of their options, since Turbopack passes a new options object with each file. */
const selectors = new Map<string, Selector>();

function selectorFor(context: LoaderContext): Selector {
  const options = context.getOptions();
  checkPluginOptions(options);
  const key = `${context.rootContext};${textOf(options)}`;
  const known = selectors.get(key);
  if (known) return known;
  const select = createSelector(options);
  selectors.set(key, select);
  for (const warning of select.notInstalled(context.rootContext)) {
    context.emitWarning(withoutStack(new Error(warning)));
    // If this module were cached, the bundler would repeat the warning even after the package has been installed.
    context.cacheable(false);
  }
  return select;
}

/** A loader cannot add to how imports are resolved. So a file that cannot find Stretto gets the path to this copy. */
function runtimeFor(file: string): string {
  if (isImportable("stretto", dirname(file))) return RUNTIME;
  // Turbopack takes no absolute paths. This one is absolute only if it leads to another drive.
  const path = relative(dirname(file), RUNTIME_PATH);
  return isAbsolute(path) ? path : `./${path.replaceAll(sep, "/")}`;
}

/** Tells the bundler to pass each file as bytes. */
export const raw: boolean = true;

/**
 * Compiles marked functions. Name it in a rule, as `"stretto/loader"`, so that it runs before the loader that removes
 * types and comments. Its options are the plugins'.
 */
export default function loader(this: unknown, source: Uint8Array | string, map?: unknown, meta?: unknown): void {
  const context = this as LoaderContext;
  compileModule(context, selectorFor(context), [source, map, meta] as LoaderInput, runtimeFor);
}

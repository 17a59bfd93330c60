// The loader that the webpack plugin adds. `stretto/loader` uses the same code, and also does the plugin's other work:
// it checks the options, warns of missing packages and finds the runtime.
import { isAbsolute } from "node:path";
import { transform } from "../transform.ts";
import type { SourceMap } from "../types.ts";
import type { PluginOptions } from "./options.ts";
import { createSelector, type Selector } from "./select.ts";
import { chainMaps } from "./source-maps.ts";

/** What webpack, Rspack and Turbopack give a loader as `this`, as far as it is used. */
export interface LoaderContext {
  readonly resourcePath: string;
  readonly rootContext: string;
  getOptions(): PluginOptions;
  cacheable(isCacheable: boolean): void;
  emitWarning(warning: Error): void;
  callback(error: Error | null, code?: string | Uint8Array, map?: unknown, meta?: unknown): void;
}

/** What a loader is called with: a module's bytes, and what an earlier loader has made beside them. */
export type LoaderInput = [source: Uint8Array | string, map?: SourceMap | string | null, meta?: unknown];

/** Bundlers print an error's stack, which for a fault in the user's file would only lead into the compiler. */
export function withoutStack(error: Error): Error {
  return Object.assign(error, { stack: "", hideStack: true });
}

/** Compiles a module if `select` picks it, and gives the result to the bundler. `runtimeFor` says what it imports. */
export function compileModule(
  context: LoaderContext,
  select: Selector,
  input: LoaderInput,
  runtimeFor?: (file: string) => string,
): void {
  const [source, earlierMap] = input;
  // A module may have no file: a loader alone can make one, and a `data:` URL is one.
  const selected = isAbsolute(context.resourcePath || "") ? select(context.resourcePath) : undefined;
  if (!selected) return void context.callback(null, ...input);
  try {
    const text = typeof source === "string" ? source : new TextDecoder().decode(source);
    const { code, map, warnings } = transform(text, { ...selected, runtime: runtimeFor?.(selected.filename) });
    for (const { message } of warnings) context.emitWarning(withoutStack(new Error(message)));
    const earlier = typeof earlierMap === "string" ? JSON.parse(earlierMap) : earlierMap;
    if (map) context.callback(null, code, earlier ? chainMaps(map, earlier) : map);
    else context.callback(null, ...input);
  } catch (error) {
    context.callback(error instanceof SyntaxError ? withoutStack(error) : (error as Error));
  }
}

/** Asks for bytes, so that a file that only has a script's extension, such as a `.ts` video, passes unharmed. */
export const raw: boolean = true;

/** A rule's options are the same object for each of its files. */
const selectors = new WeakMap<PluginOptions, Selector>();

export default function pluginLoader(this: LoaderContext, ...input: LoaderInput): void {
  const options = this.getOptions();
  if (!selectors.has(options)) selectors.set(options, createSelector(options));
  compileModule(this, selectors.get(options) as Selector, input);
}

import { fileURLToPath } from "node:url";
import { checkPluginOptions, type PluginOptions, textOf } from "./options.ts";
import { withoutStack } from "./plugin-loader.ts";
import { RUNTIME, RUNTIME_PATH } from "./runtime.ts";
import { createSelector, SCRIPT, type Selector } from "./select.ts";

export type { PluginOptions };

interface Compilation {
  readonly compiler: Compiler;
  readonly fileDependencies: Iterable<string>;
  readonly errors: Error[];
  readonly warnings: Error[];
}

/** webpack's and Rspack's compiler, as far as it is used. */
interface Compiler {
  readonly context: string;
  readonly watchMode: boolean;
  readonly options: {
    name?: string;
    externalsPresets: { node?: boolean };
    module: { rules: unknown[] };
    resolve: { fallback?: object };
  };
  readonly hooks: { afterCompile: { tap(name: string, callback: (compilation: Compilation) => void): void } };
}

const LOADER = fileURLToPath(new URL("./plugin-loader.js", import.meta.url));

function warnOfPackages(compilation: Compilation, select: Selector): void {
  const { context, watchMode, options } = compilation.compiler;
  // A configuration has a name when it is one of several, as in Next.js. A dev server may load pages on demand.
  const isPart = !!options.name || !!options.externalsPresets.node || watchMode || compilation.errors.length > 0;
  // The loader has a selector of its own, and is not called for what comes from the cache.
  for (const file of compilation.fileDependencies) select(file);
  const warnings = isPart ? select.notInstalled(context) : select.unmatched();
  for (const warning of warnings) compilation.warnings.push(withoutStack(new Error(`stretto: ${warning}`)));
}

/** Makes the webpack plugin that compiles marked functions. It runs before ordinary loaders. */
export function stretto(options: PluginOptions = {}): { apply(compiler: unknown): void } {
  checkPluginOptions(options);
  const select = createSelector(options);
  // The ident is part of each module's key in webpack's cache, so that other options compile it anew.
  const loader = { loader: LOADER, options, ident: `stretto-${Buffer.from(textOf(options)).toString("base64url")}` };
  return {
    apply(compiler: Compiler): void {
      const { module, resolve } = compiler.options;
      module.rules.unshift({ test: SCRIPT, enforce: "pre", use: [loader] });
      resolve.fallback = Array.isArray(resolve.fallback)
        ? [...resolve.fallback, { name: RUNTIME, alias: RUNTIME_PATH }]
        : { [RUNTIME]: RUNTIME_PATH, ...resolve.fallback };
      if (!options.packages?.length) return;
      compiler.hooks.afterCompile.tap("stretto", (compilation) => {
        // The hook is also called for the builds that loaders and plugins start inside this one.
        if (compilation.compiler === compiler) warnOfPackages(compilation, select);
      });
    },
  };
}

export default stretto;

import { ofType } from "../../core/options.ts";
import { stretto as esbuildPlugin } from "./esbuild.ts";
import { checkPluginOptions, type PluginOptions } from "./options.ts";
import { rollupPlugin } from "./plugin.ts";

/** The options of the Vite plugin. */
export interface ViteOptions extends PluginOptions {
  /** Sends the headers that shared memory needs, from the dev and preview servers. */
  readonly isolation?: boolean | undefined;
}

const ISOLATION_HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** The dev server bundles dependencies ahead, past ordinary plugins: with Rolldown, or before Vite 8 with esbuild. */
function preBundling(options: PluginOptions, withRolldown: boolean): object {
  // Vite keeps these bundles for as long as the plugins' names stay the same.
  const name = `stretto:${[options.packages, options.include, options.exclude, options.development].join(";")}`;
  return withRolldown
    ? { rolldownOptions: { plugins: [{ ...rollupPlugin(options), name }] } }
    : { esbuildOptions: { plugins: [{ ...esbuildPlugin(options), name }] } };
}

/** Makes the Vite plugin that compiles marked functions, for the dev server and builds, in pages and workers. */
export function stretto(options: ViteOptions = {}): { name: string } {
  checkPluginOptions(options, { isolation: ofType("boolean") });
  const { isolation, ...common } = options;
  let cacheFolder: string | undefined;
  const isPreBundled = (id: string): boolean => !!cacheFolder && id.startsWith(`${cacheFolder}/`);
  const compiler = (): { name: string; enforce: string } => ({ ...rollupPlugin(common, isPreBundled), enforce: "pre" });
  const plugin = {
    ...compiler(),
    config(
      this: { meta?: { rolldownVersion?: string } } | undefined,
      _config: object,
      { command }: { command: string },
    ): object {
      common.development = options.development ?? command === "serve";
      return {
        optimizeDeps: preBundling(common, !!this?.meta?.rolldownVersion),
        worker: { plugins: () => [compiler()] },
        ...(isolation && { server: { headers: ISOLATION_HEADERS }, preview: { headers: ISOLATION_HEADERS } }),
      };
    },
    configResolved({ cacheDir }: { cacheDir: string }): void {
      cacheFolder = cacheDir;
    },
  };
  return plugin;
}

export default stretto;

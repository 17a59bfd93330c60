import { ofType } from "../../core/options.ts";
import { type Build, setUpCompiler } from "./esbuild-plugin.ts";
import { checkPluginOptions, type PluginOptions, textOf } from "./options.ts";
import { type PluginContext, rollupPlugin } from "./rollup-plugin.ts";
import { createSelector, type Selector } from "./select.ts";
import { ISOLATION } from "./vite-isolation.ts";
import { topLevelAwait } from "./vite-top-level-await.ts";

/** The options of the Vite plugin. */
export interface ViteOptions extends PluginOptions {
  /** Sends the headers that shared memory needs, from the dev and preview servers. */
  readonly isolation?: boolean | undefined;
}

/** Vite's resolved configuration, as far as it is used. */
interface Config {
  readonly command: string;
  readonly root: string;
  readonly cacheDir: string;
  readonly appType: string;
  readonly builder?: object;
  readonly build: { ssr?: boolean | string };
  readonly ssr: { noExternal?: unknown };
  readonly logger: { warn(message: string): void };
}

/** The dev server bundles dependencies ahead, past ordinary plugins: with Rolldown, or before Vite 8 with esbuild. */
function preBundling(options: PluginOptions, select: Selector, withRolldown: boolean): object {
  // Vite keeps these bundles for as long as the plugins' names stay the same.
  const name = `stretto:${textOf(options)}`;
  return withRolldown
    ? { rolldownOptions: { plugins: [{ ...rollupPlugin(select), name }] } }
    : { esbuildOptions: { plugins: [{ name, setup: (build: Build) => setUpCompiler(build, select) }] } };
}

/** An app that renders on a server has two builds, and a package may be in only one of them. */
function isOnlyBuild({ appType, builder, build, ssr }: Config): boolean {
  const bundlesForServer = [ssr.noExternal ?? []].flat().length > 0;
  return appType !== "custom" && !builder && !build.ssr && !bundlesForServer;
}

/** Makes the Vite plugin that compiles marked functions, for the dev server and builds, in pages and workers. */
export function stretto(options: ViteOptions = {}): { name: string } {
  checkPluginOptions(options, { isolation: ofType("boolean") });
  const { isolation, ...common } = options;
  // The builds of workers share it with the page's, so that it knows of the packages in them.
  const select = createSelector(common);
  let config: Config | undefined;
  const isPreBundled = (id: string): boolean => !!config && id.startsWith(`${config.cacheDir}/`);
  const compiler = (): { name: string; enforce: string } => ({ ...rollupPlugin(select, isPreBundled), enforce: "pre" });
  const plugin = {
    ...compiler(),
    ...(isolation && ISOLATION.hooks),
    config(
      this: { meta?: { rolldownVersion?: string } } | undefined,
      { worker }: { worker?: { format?: string } },
      { command }: { command: string },
    ): object {
      common.development = options.development ?? command === "serve";
      const withRolldown = !!this?.meta?.rolldownVersion;
      return {
        optimizeDeps: preBundling(common, select, withRolldown),
        worker: { plugins: () => (worker?.format ? [compiler()] : [compiler(), topLevelAwait(withRolldown)]) },
        ...(isolation && ISOLATION.config),
      };
    },
    configResolved(resolved: Config): void {
      config = resolved;
      if (config.command !== "serve") return;
      for (const warning of select.notInstalled(config.root)) config.logger.warn(`[plugin stretto] ${warning}`);
    },
    buildEnd(this: PluginContext, error?: Error): void {
      if (error || config?.command !== "build") return;
      for (const warning of isOnlyBuild(config) ? select.unmatched() : select.notInstalled(config.root))
        this.warn(warning);
    },
  };
  return plugin;
}

export default stretto;

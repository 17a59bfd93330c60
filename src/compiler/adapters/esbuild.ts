import { type Build, setUpCompiler, warnAtEnd } from "./esbuild-plugin.ts";
import { checkPluginOptions, type PluginOptions } from "./options.ts";
import { createSelector } from "./select.ts";

export type { PluginOptions };

/** Makes the esbuild plugin that compiles marked functions. List it first: only one plugin may load a file. */
export function stretto(options: PluginOptions = {}): { name: string; setup(build: unknown): void | Promise<void> } {
  checkPluginOptions(options);
  const select = createSelector(options);
  return {
    name: "stretto",
    setup(build: Build): void {
      setUpCompiler(build, select);
      const { platform, absWorkingDir = process.cwd() } = build.initialOptions;
      warnAtEnd(build, (hasFailed) => {
        const seesWholeApp = !hasFailed && platform !== "node";
        return seesWholeApp ? select.unmatched() : select.notInstalled(absWorkingDir);
      });
    },
  };
}

export default stretto;

import { checkPluginOptions, type PluginOptions } from "./options.ts";
import { type PluginContext, pathOf, rollupPlugin } from "./rollup-plugin.ts";
import { createSelector } from "./select.ts";

export type { PluginOptions };

/** Makes the Rollup plugin that compiles marked functions. It runs before the others, wherever it is listed. */
export function stretto(options: PluginOptions = {}): { name: string } {
  checkPluginOptions(options);
  const select = createSelector(options);
  const plugin = {
    ...rollupPlugin(select),
    buildEnd(this: PluginContext, error?: Error): void {
      if (error) return;
      for (const warning of select.unmatched([...this.getModuleIds()].map(pathOf))) this.warn(warning);
    },
  };
  return plugin;
}

export default stretto;

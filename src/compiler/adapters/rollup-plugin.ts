// The plugin for Rollup, and for the tools that share its interface.
import { transform } from "../transform.ts";
import type { SourceMap } from "../types.ts";
import { componentWarning } from "./components.ts";
import { RUNTIME, RUNTIME_PATH } from "./runtime.ts";
import type { Selector } from "./select.ts";

/** What Rollup gives a plugin's hooks as `this`, as far as they use it. */
export interface PluginContext {
  warn(message: string): void;
  resolve(source: string, importer: string | undefined, options: object): Promise<{ id: string } | null>;
  getModuleIds(): Iterable<string>;
}

/** A module's id is its path, and may end in a query. */
export const pathOf = (id: string): string => id.replace(/\?.*/s, "");

/** Compiles the files that `select` picks, but for those that `isSkipped` names. */
export function rollupPlugin(select: Selector, isSkipped?: (id: string) => boolean): { name: string } {
  const plugin = {
    name: "stretto",
    transform: {
      // Other plugins strip the comments that mark.
      order: "pre",
      handler(this: PluginContext, source: string, id: string): { code: string; map: SourceMap } | null {
        const ofComponent = componentWarning(source, id);
        if (ofComponent) this.warn(ofComponent);
        const selected = isSkipped?.(id) ? undefined : select(pathOf(id));
        if (!selected) return null;
        const { code, map, warnings } = transform(source, selected);
        for (const { message } of warnings) this.warn(message);
        return map && { code, map };
      },
    },
    resolveId: {
      // This spares Rolldown a call for each import. Older tools ignore it.
      filter: { id: new RegExp(`^${RUNTIME}$`) },
      async handler(this: PluginContext, source: string, importer: string | undefined, details: object) {
        if (source !== RUNTIME) return null;
        return (await this.resolve(source, importer, { ...details, skipSelf: true })) ?? RUNTIME_PATH;
      },
    },
  };
  return plugin;
}

// `node --import stretto/register app.js` compiles marked files as they load.
import Module from "node:module";
import { StrettoError } from "../../core/errors.ts";
import { createCompiler } from "./node.ts";
import { createLoadHook } from "./node-hooks.ts";
import { watchPackages } from "./node-packages.ts";

type AddHook = (...args: unknown[]) => unknown;

/** What Node has, but not its types for version 20. */
interface Loader {
  prototype: { _compile(source: string, filename: string, format?: string): unknown };
  register: AddHook;
  registerHooks?: AddHook;
}

if (process.versions.deno || process.versions.bun) {
  throw new StrettoError("UNSUPPORTED", "stretto/register works only in Node. Run `stretto compile` first instead.");
}

const loader = Module as unknown as Loader;
const packages = watchPackages();
const compile = createCompiler(packages);

process.setSourceMapsEnabled(true);

/**
 * Registers a load hook, and registers it again after each hook that other code adds later. The first copy sees a file
 * before other loaders strip its comments. The last copy sees the output of a loader that ignores earlier hooks and
 * reads the file anew, as tsx does. Code that is compiled already is left as it is.
 */
function keepLast(method: "register" | "registerHooks", ...hook: unknown[]): void {
  const add = loader[method] as AddHook;
  add(...hook);
  loader[method] = (...other) => {
    const result = add(...other);
    add(...hook);
    return result;
  };
  Module.syncBuiltinESMExports();
}

// Hooks on this thread also see what a required ES module imports. They came with Node 22.15.
if (loader.registerHooks) keepLast("registerHooks", { load: createLoadHook(compile) });
else keepLast("register", "./node-hooks.js", import.meta.url, { data: packages });

const canRequireModules = !!(process.features as { require_module?: boolean }).require_module;

// Every required file passes here, an ES module too.
const run = loader.prototype._compile;
loader.prototype._compile = function (source, filename, format) {
  return run.call(this, compile(source, filename, format, canRequireModules), filename, format);
};

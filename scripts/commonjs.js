// Writes the CommonJS form of the runtime's bundles, for loaders such as Jest's whose `require` cannot load an ES module.
import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const dist = fileURLToPath(new URL("../dist/", import.meta.url));

const ENTRIES = ["index", "shared/index", "scheduler/index", "comlink/index"];

/** As with comlink, `require()` gives this entry's function itself. */
const ADAPTER = "comlink/node-adapter";

/** One file for each file of the bundles, so that the entries share their classes in the same way. */
function convert(names, output) {
  return build({
    cwd: dist,
    input: Object.fromEntries(names.map((name) => [name, `./${name}.js`])),
    platform: "neutral",
    treeshake: false,
    experimental: { attachDebugInfo: "none" },
    output: { dir: dist, format: "cjs", preserveModules: true, entryFileNames: "[name].cjs", strict: true, ...output },
  });
}

/** Both forms have the very same declarations, since TypeScript would take two copies of a class for two classes. */
function declare(name, lines) {
  const reason = "// @ts-ignore: `module: node16` objects to this import, though only types come by it.";
  writeFileSync(`${dist}${name}.d.cts`, [reason, ...lines(`./${basename(name)}.js`), ""].join("\n"));
}

await Promise.all([
  convert(ENTRIES, { esModule: true }),
  convert([ADAPTER], { exports: "named", footer: "module.exports = nodeEndpoint;" }),
]);
for (const name of ENTRIES) declare(name, (path) => [`export * from "${path}";`]);
declare(ADAPTER, (path) => [`import nodeEndpoint from "${path}";`, "export = nodeEndpoint;"]);

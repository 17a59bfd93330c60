// Bundles `stretto/comlink`. It imports the bundle of `stretto` beside it, so an app that uses both has one copy of that.
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const root = fileURLToPath(new URL("..", import.meta.url));

/** With this, `require()` gives the adapter's function itself, as it does with comlink. Older TypeScript cannot read it. */
const FOR_REQUIRE = 'export { nodeEndpoint as "module.exports" };';

function bundle(folder, name, footer) {
  return build({
    cwd: root,
    input: `src/comlink/${name}.ts`,
    platform: "neutral",
    transform: { target: "es2022" },
    external: ["../index.ts"],
    makeAbsoluteExternalsRelative: false,
    output: {
      file: `${folder}/comlink/${name}.js`,
      paths: { "../index.ts": "../index.js" },
      comments: { annotation: true, jsdoc: false },
      footer,
      sourcemap: true,
    },
  });
}

await Promise.all([
  bundle("dist", "index"),
  bundle("dist/browser", "index"),
  bundle("dist", "node-adapter", FOR_REQUIRE),
]);

// Replaces the three runtime entries in dist/ with bundles. A thread then loads two files, and not one for each source.
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";
import { build } from "rolldown";
import { arrange } from "./arrange.js";
import { INTERNAL_NAMES } from "./internal-names.js";
import { shortNames } from "./short-names.js";

const root = fileURLToPath(new URL("..", import.meta.url));

const internalName = new RegExp(`^(${INTERNAL_NAMES.join("|")})$`);

const shortenNames = {
  name: "shorten-names",
  renderChunk: (source, { name }) =>
    transform(source, {
      target: "es2022",
      sourcemap: "external",
      ...(name === "index" && { mangleProps: internalName, mangleCache: shortNames() }),
    }),
};

await build({
  cwd: root,
  input: { index: "src/index.ts", "shared/index": "src/shared/index.ts", "scheduler/index": "src/scheduler/index.ts" },
  platform: "neutral",
  transform: { target: "es2022" },
  optimization: { inlineConst: { mode: "all", pass: 3 } },
  preserveEntrySignatures: "strict",
  plugins: [shortenNames],
  output: {
    dir: "dist",
    chunkFileNames: "[name].js",
    // The entries must have the very same classes, so all that any two of them use is in one file.
    codeSplitting: { groups: [{ name: "common", minShareCount: 2 }] },
    comments: { annotation: true, jsdoc: false },
    minifyInternalExports: false,
    // Functions and classes keep their names, for stack traces. An app's own minifier shortens those.
    minify: {
      compress: { target: "es2022", joinVars: false, sequences: false },
      mangle: false,
      codegen: { removeWhitespace: false },
    },
    sourcemap: true,
  },
});

for (const name of ["common", "index"]) arrange(`${root}dist/${name}.js`);

// Makes dist/examples/, which the lab's servers offer at /examples/. Each main.ts, worker.ts and worklet.ts below
// examples/ is bundled through the compiler, as an app would do it, and stylesheets and HTML files are copied.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import stretto from "stretto/esbuild";
import { NOTICES, removeStale, writeNotices } from "./outputs.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const source = join(root, "examples");
const outdir = join(root, "dist/examples");
const files = readdirSync(source, { recursive: true });

const copies = files.filter((name) => /\.(css|html)$/.test(name));
for (const path of copies) cpSync(join(source, path), join(outdir, path));

// SQLite looks for its WebAssembly beside the bundle that it is in.
const WASM = "database/sqlite3.wasm";
cpSync(fileURLToPath(import.meta.resolve("@sqlite.org/sqlite-wasm/sqlite3.wasm")), join(outdir, WASM));

const { metafile } = await build({
  entryPoints: files.filter((path) => /\b(main|worker|worklet)\.ts$/.test(path)).map((path) => join(source, path)),
  absWorkingDir: root,
  outbase: source,
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  plugins: [stretto({ packages: ["aes-js", "fuse.js"] })],
  metafile: true,
});

// The tarball leaves out SQLite: its WebAssembly, and the one bundle with its JavaScript.
const { "dist/examples/database/worker.js": _, ...shipped } = metafile.outputs;
writeNotices(outdir, root, [{ outputs: shipped }]);
const bundles = Object.keys(metafile.outputs).map((path) => join(root, path));
const made = new Set([...bundles, ...[NOTICES, WASM, ...copies].map((path) => join(outdir, path))]);
removeStale(outdir, (path) => made.has(join(outdir, path)));

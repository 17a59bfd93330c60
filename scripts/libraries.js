// Bundles each file of src/lab/libraries/ with the package that it re-exports. Only the command uses those packages, and
// as dependencies they would bring some thirty others into every install.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeNotices } from "./outputs.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = join(root, "dist/lab/libraries");

const { metafile } = await build({
  entryPoints: ["src/lab/libraries/*.ts"],
  absWorkingDir: root,
  outdir,
  bundle: true,
  platform: "node",
  format: "esm",
  target: "es2022",
  mainFields: ["module", "main"],
  minifySyntax: true,
  // Packages that are CommonJS require Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  metafile: true,
});
writeNotices(outdir, root, [metafile]);

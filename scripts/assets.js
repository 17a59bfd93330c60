// Makes dist/lab/assets/, which the lab's servers offer at /assets/: src/lab/**/NAME.page.ts and NAME.worker.ts are
// bundled as NAME.page.js and NAME.worker.js, and stylesheets and HTML files are copied. NAME.kernels.ts is
// bundled twice: as NAME.kernels.js, and made preemptible as NAME.kernels.compiled.js.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import stretto from "stretto/esbuild";
import { NOTICES, noticesOf, removeStale, writeNotices } from "./outputs.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const source = join(root, "src/lab");
const outdir = join(root, "dist/lab/assets");
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const files = readdirSync(source, { recursive: true }).filter((path) =>
  /\.((page|worker|kernels)\.ts|css|html)$/.test(path),
);
const names = files.map((path) => basename(path));
const twice = names.find((name, index) => names.indexOf(name) !== index);
if (twice) throw new Error(`Two files below src/lab are named ${twice}, and assets share one folder.`);

const metafiles = [];
const made = new Set([NOTICES]);

async function contentsOf(path, plugins) {
  if (!path.endsWith(".ts")) return readFileSync(path);
  const { outputFiles, metafile } = await build({
    entryPoints: [path],
    absWorkingDir: root,
    bundle: true,
    format: "esm",
    target: "es2022",
    // These two hold the plotting library. Phones load one, and every report carries the other.
    minifyWhitespace: ["lab.page.ts", "report.page.ts"].includes(basename(path)),
    define: { STRETTO_VERSION: JSON.stringify(version) },
    plugins,
    write: false,
    metafile: true,
  });
  metafiles.push(metafile);
  // This script is copied into every report, and so travels without its folder.
  if (basename(path) !== "report.page.ts") return outputFiles[0].contents;
  return `${outputFiles[0].text}\n${noticesOf(root, [metafile]).replace(/^/gm, "// ")}\n`;
}

/** By way of a second name, so that a lab that is running never loads half a file. */
async function make(path, extension = ".js", plugins = []) {
  const target = join(outdir, basename(path).replace(/\.ts$/, extension));
  made.add(basename(target));
  writeFileSync(`${target}.${process.pid}`, await contentsOf(join(source, path), plugins));
  renameSync(`${target}.${process.pid}`, target);
}

mkdirSync(outdir, { recursive: true });
const kernels = files.filter((path) => path.endsWith(".kernels.ts"));
const making = [...files.map((path) => make(path)), ...kernels.map((path) => make(path, ".compiled.js", [stretto()]))];
for (const { status, reason } of await Promise.allSettled(making)) {
  if (status === "fulfilled") continue;
  // esbuild has printed its own errors.
  if (!reason.errors) console.error(reason);
  process.exitCode = 1;
}
writeNotices(outdir, root, metafiles);
// A number at the end is the second name of a build that runs beside this one.
removeStale(outdir, (name) => made.has(name.replace(/\.\d+$/, "")));

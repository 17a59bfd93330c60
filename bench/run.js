// Bundles the suites, for Node and for browsers, into a folder of this run's own, then starts main.ts.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import stretto from "stretto/esbuild";
import { runByExit } from "../dist/lab/launcher/exit.js";

const root = fileURLToPath(new URL("..", import.meta.url));

// Below node_modules, so that Node finds the rivals. The link lets it find Stretto as an installed package too.
const cache = join(root, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const bundles = mkdtempSync(join(cache, "stretto-bench-"));
runByExit(() => rmSync(bundles, { recursive: true, force: true }));
mkdirSync(join(bundles, "node_modules"));
symlinkSync(root, join(bundles, "node_modules/stretto"), "junction");
writeFileSync(join(bundles, "package.json"), JSON.stringify({ type: "module" }));

/** The lab and the package's entries. The patterns' API is bundled, so that a pool's worker has one file to load. */
const BUILT = /^((lab|cli)\/(?!suites\/patterns\/trial\/api\.ts)|((shared|scheduler|compiler)\/)?index\.ts$)/;

/** Has Node load those from dist/, where the lab finds its own files. */
const fromDist = {
  name: "from-dist",
  setup({ onResolve }) {
    onResolve({ filter: /\/src\/.*\.ts$/ }, ({ path, resolveDir }) => {
      const source = relative(join(root, "src"), join(resolveDir, path)).replaceAll("\\", "/");
      const built = pathToFileURL(join(root, "dist", source.replace(/\.ts$/, ".js")));
      return BUILT.test(source) ? { path: built.href, external: true } : undefined;
    });
  },
};

const bundle = (folder, entryPoints, options) =>
  build({
    absWorkingDir: join(root, "bench"),
    entryPoints,
    entryNames: "[name]",
    outdir: join(bundles, folder),
    bundle: true,
    format: "esm",
    target: "es2022",
    ...options,
  });

// NAME.worker.ts is a worker for any engine, and NAME.node.ts a module that Node loads by its URL.
const portable = ["suites/index.ts", "suites/**/*.worker.ts"];
const forNode = { platform: "node", packages: "external", plugins: [fromDist] };

// The suite `preemption` loads these twice: as they are, and made preemptible.
const twins = {
  kernels: "../src/lab/suites/preemption/preemption.kernels.ts",
  idioms: "suites/preemption/idioms/index.js",
  packages: "suites/preemption/packages.js",
};
const packages = "pako acorn aes-js diff fuse.js terser marked yaml highlight.js immutable".split(" ");
const compiled = () => ({ outExtension: { ".js": ".compiled.js" }, plugins: [stretto({ packages })] });

await Promise.all([
  bundle("browser", portable),
  bundle("node", [...portable, "main.ts", "suites/**/*.node.ts"], forNode),
  bundle("node", ["suites/pools/preemptible-worker.ts"], { ...forNode, ...compiled() }),
  ...["node", "browser"].flatMap((folder) => [bundle(folder, twins), bundle(folder, twins, compiled())]),
]);

const { main } = await import(pathToFileURL(join(bundles, "node/main.js")).href);
process.exitCode = await main(process.argv.slice(2), bundles);

// Bundles the benchmarks, for Node and for browsers, into a folder of this run's own, then starts host/main.ts.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { bundlePoolPatterns } from "./pool-patterns/bundle.js";
import { bundlePools } from "./pools/bundle.js";
import { bundlePreemption } from "./preemption/bundle.js";

const root = fileURLToPath(new URL("..", import.meta.url));

// Below node_modules, so that the packages left out of the bundles are found.
const cache = join(root, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const bundles = mkdtempSync(join(cache, "stretto-bench-"));
process.on("exit", () => rmSync(bundles, { recursive: true, force: true }));

const bundle = (platform, entries, external) =>
  build({
    entryPoints: entries.map((entry) => join(root, "bench", entry)),
    entryNames: "[name]",
    outdir: join(bundles, platform),
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    target: "es2022",
    platform,
    external,
  });

await Promise.all([
  bundlePreemption(root, bundles),
  bundlePools(root, bundles),
  bundlePoolPatterns(root, bundles),
  // The codecs load native add-ons in Node, and would run slower without them. The other three cannot be bundled.
  bundle(
    "node",
    [
      "host/main.ts",
      "node.ts",
      "values/peak-process.ts",
      "workers/worker.ts",
      "workers/memory-worker.ts",
      "workers/link-worker.ts",
      "workers/rows-worker.ts",
    ],
    ["msgpackr", "cbor-x", "esbuild", "send", "mime-types"],
  ),
  bundle("node", ["workers/synckit-worker.ts"], ["synckit"]),
  bundle(
    "browser",
    ["page.ts", "workers/worker.ts", "workers/link-worker.ts", "workers/rows-worker.ts", "workers/blocking-worker.ts"],
    [],
  ),
]);

const { main } = await import(pathToFileURL(join(bundles, "node/main.mjs")).href);
process.exitCode = await main(process.argv.slice(2), { root, bundles });

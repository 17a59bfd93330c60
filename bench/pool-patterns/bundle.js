// Makes the modules that the trials of the suite `pool-patterns` load.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Writes them to node/pool-patterns/. No pool is bundled: each is imported by its package's name, as installed. */
export function bundlePoolPatterns(root, bundles) {
  const outdir = join(bundles, "node/pool-patterns");
  mkdirSync(join(outdir, "node_modules"), { recursive: true });
  symlinkSync(root, join(outdir, "node_modules/stretto"), "junction");
  return build({
    absWorkingDir: join(root, "bench/pool-patterns"),
    entryPoints: ["./*-way.ts", "./*-worker.ts", "./tasks.ts"],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    target: "es2022",
    platform: "node",
    external: ["stretto", "piscina", "tinypool", "poolifier"],
  });
}

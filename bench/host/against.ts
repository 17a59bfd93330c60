import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const ENTRIES = ["stretto-way.page.js", "stretto-way.worker.js"];

/**
 * Makes `folder` a project that has installed the Stretto in `other`, and holds a copy of Stretto's way from `trials`.
 * Node runs that copy, and pages get its bundles, from the subfolder browser.
 */
export async function installOtherBuild(other: string, trials: string, folder: string): Promise<void> {
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(other, join(folder, "node_modules/stretto"), "junction");
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  for (const name of [...ENTRIES, "api.js"]) copyFileSync(join(trials, name), join(folder, name));
  await build({
    entryPoints: ENTRIES.map((name) => join(folder, name)),
    outdir: join(folder, "browser"),
    bundle: true,
    format: "esm",
    target: "es2022",
  });
}

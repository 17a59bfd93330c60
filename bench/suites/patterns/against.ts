import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { trialFolder } from "../../../src/lab/suites/patterns/launch.ts";

const ENTRIES = ["stretto-way.page.js", "stretto-way.worker.js"];

/**
 * Makes node/against/ in `bundles` a project that has installed the Stretto in `other`, with a copy of Stretto's way.
 * Node runs that copy, and pages get its bundles, from browser/against/.
 */
export async function installOtherBuild(other: string, bundles: string): Promise<void> {
  const folder = join(bundles, "node/against");
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(other, join(folder, "node_modules/stretto"), "junction");
  for (const name of [...ENTRIES, "api.js"]) copyFileSync(new URL(name, trialFolder()), join(folder, name));
  await build({
    entryPoints: ENTRIES.map((name) => join(folder, name)),
    outdir: join(bundles, "browser/against"),
    bundle: true,
    format: "esm",
    target: "es2022",
  });
}

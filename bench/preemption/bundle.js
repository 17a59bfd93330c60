// Makes the bundles that the suite `preemption` loads.
import { join } from "node:path";
import { build } from "esbuild";
import stretto from "stretto/esbuild";

const PACKAGES = "pako acorn aes-js diff fuse.js terser marked yaml highlight.js immutable".split(" ");

/** Writes each source as NAME.mjs and NAME.compiled.mjs, for Node and for browsers. */
export function bundlePreemption(root, bundles) {
  const common = {
    absWorkingDir: root,
    bundle: true,
    format: "esm",
    target: "es2022",
    outExtension: { ".js": ".mjs" },
  };
  const entryPoints = {
    kernels: "src/lab/suites/preemption/preemption.kernels.ts",
    idioms: "bench/preemption/idioms/index.js",
    packages: "bench/preemption/packages.js",
  };
  const twins = ["node", "browser"].flatMap((folder) => {
    const plain = { ...common, entryPoints, outdir: join(bundles, folder) };
    const outExtension = { ".js": ".compiled.mjs" };
    return [build(plain), build({ ...plain, outExtension, plugins: [stretto({ packages: PACKAGES })] })];
  });
  const compiling = { entryPoints: ["bench/preemption/compiling.ts"], platform: "node", packages: "external" };
  return Promise.all([...twins, build({ ...common, ...compiling, outdir: join(bundles, "node") })]);
}

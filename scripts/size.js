// `npm run size`: what an app pays for its imports, against the budgets. With `--arrange`, it first spends a
// few minutes on a better order.txt and short-names.txt.
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { findLayout } from "./find-layout.js";

/** In bytes, minified and gzipped. The limits are never raised. */
export const BUDGETS = [
  { entry: "stretto", names: ["connect", "expose"], limit: 24_000 },
  { entry: "stretto/scheduler", names: ["createScheduler"], limit: 8000 },
];

export const titleOf = ({ entry, names }) => `${names.join(" + ")} from "${entry}"`;

/** A minified browser bundle that uses `names` from `entry`. */
async function bundleApp({ entry, names }, minifyIdentifiers = true) {
  const { outputFiles } = await build({
    stdin: {
      contents: `export { ${names.join(", ")} } from "${entry}";`,
      resolveDir: fileURLToPath(new URL("..", import.meta.url)),
    },
    bundle: true,
    minifyIdentifiers,
    minifySyntax: true,
    minifyWhitespace: true,
    format: "esm",
    target: "es2022",
    write: false,
    logLevel: "silent",
  });
  return outputFiles[0].text;
}

/** The gzipped size of that bundle. */
export const bundledSize = async (budget) => gzipSync(await bundleApp(budget)).length;

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (process.argv.includes("--arrange"))
    await findLayout((minifyIdentifiers) => bundleApp(BUDGETS[0], minifyIdentifiers));
  for (const budget of BUDGETS) {
    const size = await bundledSize(budget);
    console.log(`${titleOf(budget)}: ${size} bytes minified and gzipped, of at most ${budget.limit}`);
    if (size > budget.limit) process.exitCode = 1;
  }
}

// `npm run size`: what an app pays for its imports, against the budgets.
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** In bytes, minified and gzipped. The limits are never raised. */
export const BUDGETS = [
  { entry: "stretto", names: ["connect", "expose"], limit: 24_000 },
  { entry: "stretto/scheduler", names: ["createScheduler"], limit: 8000 },
];

export const titleOf = ({ entry, names }) => `${names.join(" + ")} from "${entry}"`;

/** The gzipped size of a minified browser bundle that uses `names` from `entry`. */
export async function bundledSize({ entry, names }) {
  const { outputFiles } = await build({
    stdin: {
      contents: `export { ${names.join(", ")} } from "${entry}";`,
      resolveDir: fileURLToPath(new URL("..", import.meta.url)),
    },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
    logLevel: "silent",
  });
  return gzipSync(outputFiles[0].contents).length;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const budget of BUDGETS) {
    const size = await bundledSize(budget);
    console.log(`${titleOf(budget)}: ${size} bytes minified and gzipped, of at most ${budget.limit}`);
    if (size > budget.limit) process.exitCode = 1;
  }
}

// Replaces the three runtime entries in dist/ with bundles. A thread then loads a few files, and not one for each source.
import { fileURLToPath } from "node:url";
import { transform } from "esbuild";
import { build } from "rolldown";
import { arrange, withArrows } from "./arrange.js";
import { HIDDEN_SOURCE, shortNames, withoutIdleFields, withPlainNames } from "./short-names.js";

const root = fileURLToPath(new URL("..", import.meta.url));

/** The folder of the bundles that the `browser` condition selects. */
export const BROWSER_FOLDER = "dist/browser";

/** The bundles that make up `stretto`. */
export const mainBundles = (folder) => ["common", "index"].map((name) => `${root}${folder}/${name}.js`);

const dropServerCode = {
  name: "drop-server-code",
  transform: (source, path) =>
    path.endsWith("build.ts") ? { code: source.replace("= true", "= false"), map: null } : null,
};

/** Puts an empty string in the place of each call of `advice`. Nothing moves, so the source map holds. */
const dropAdvice = {
  name: "drop-advice",
  transform: (source) => ({
    code: source.replace(/\badvice\(\s*"[^"]*",?\s*\)/g, (call) => `""${call.slice(2).replace(/./g, " ")}`),
    map: null,
  }),
};

/**
 * Leaves out what only a test's environment needs. Without the imports of core/globals.ts its names mean the globals, and
 * the real clock is the app's. Nothing moves, so the source map holds.
 */
const useGlobals = {
  name: "use-globals",
  transform: (source, path) => ({
    code: source
      .replace(/^import \{[^}]*\} from "[^"]*\/globals\.ts";$/m, (line) => line.replace(/./g, " "))
      .replace(/^export function realNow[^}]*\}$/m, (lines) => `export { now as realNow };${lines.replace(/./g, "")}`)
      .replace(/realNow\(\)/g, (call) => (path.endsWith("timers.ts") ? "now    ()" : call)),
    map: null,
  }),
};

/** esbuild prints a class that names itself as `Ring = class Ring2`, and users would see that name. Nothing moves. */
function withClassNames(code) {
  const names = [...code.matchAll(/\b(\w+) = class \1[2]\b/g)].map(([, name]) => name);
  return names.reduce((text, name) => text.replace(new RegExp(`\\b${name}2\\b`, "g"), `${name} `), code);
}

const shortenNames = (names, forBrowsers) => ({
  name: "shorten-names",
  transform: (source, path) =>
    HIDDEN_SOURCE.test(path)
      ? { code: withPlainNames(forBrowsers ? withoutIdleFields(source) : source), map: null }
      : null,
  renderChunk: (source, { name }) =>
    transform(source, {
      target: "es2022",
      sourcemap: "external",
      ...(name === "index" && { mangleProps: new RegExp(`^(${Object.keys(names).join("|")})$`), mangleCache: names }),
    }).then(({ code, map }) => ({ code: withClassNames(code), map })),
});

export async function bundleRuntime(folder, names = shortNames()) {
  await build({
    cwd: root,
    checks: { pluginTimings: false },
    input: {
      index: "src/index.ts",
      "shared/index": "src/shared/index.ts",
      "scheduler/index": "src/scheduler/index.ts",
    },
    platform: "neutral",
    transform: { target: "es2022" },
    optimization: { inlineConst: { mode: "all", pass: 3 } },
    preserveEntrySignatures: "strict",
    plugins: [
      folder === BROWSER_FOLDER && [dropServerCode, dropAdvice, useGlobals],
      shortenNames(names, folder === BROWSER_FOLDER),
    ],
    output: {
      dir: folder,
      chunkFileNames: "[name].js",
      // The entries must have the very same classes, so all that any two of them use is in one file.
      // What only compiled code calls is a file of its own, which a bundler leaves out whole if nothing does.
      codeSplitting: {
        groups: [
          { name: "common", minShareCount: 2, priority: 2 },
          { name: "scheduler/frames", test: /scheduler[\\/](machine|strand|coroutine)\.ts$/, priority: 1 },
          { name: "scheduler/compiled", test: /scheduler[\\/]runtime[\\/]/ },
        ],
      },
      comments: { annotation: true, jsdoc: false },
      minifyInternalExports: false,
      // Functions and classes keep their names, for stack traces. An app's own minifier shortens those.
      minify: {
        compress: { target: "es2022", joinVars: false, sequences: false },
        mangle: false,
        codegen: { removeWhitespace: false },
      },
      sourcemap: true,
    },
  });
  for (const path of mainBundles(folder)) arrange(path, names, folder === BROWSER_FOLDER ? withArrows : undefined);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const names = shortNames();
  await Promise.all(["dist", BROWSER_FOLDER].map((folder) => bundleRuntime(folder, names)));
}

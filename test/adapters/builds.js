// One way to call each bundler, with Stretto in it.
import { join } from "node:path";
import { promisify } from "node:util";
import commonjs from "@rollup/plugin-commonjs";
import { nodeResolve } from "@rollup/plugin-node-resolve";
import * as esbuild from "esbuild";
import { rollup } from "rollup";
import esbuildPlugin from "stretto/esbuild";
import rollupPlugin from "stretto/rollup";
import vitePlugin from "stretto/vite";
import webpackPlugin from "stretto/webpack";
import * as vite from "vite";
import webpack from "webpack";

export const BUNDLE = "out/bundle.mjs";

async function runWebpack(app, entry, more) {
  const compiler = webpack({
    mode: "none",
    context: app,
    entry: `./${entry}`,
    devtool: "source-map",
    output: { path: join(app, "out"), filename: "bundle.mjs" },
    ...more,
  });
  const stats = await promisify(compiler.run).call(compiler);
  // This writes the cache, if there is one.
  await promisify(compiler.close).call(compiler);
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  if (errors.length > 0) throw new Error(errors[0].message);
  return warnings.map(({ message }) => message).join("\n");
}

/** Each builds `BUNDLE` with a source map, and gives its warnings as one text. `more` is for the tool's own settings. */
export const BUILDS = {
  async esbuild(app, entry, options, more) {
    const { warnings } = await esbuild.build({
      entryPoints: [entry],
      absWorkingDir: app,
      outfile: BUNDLE,
      bundle: true,
      format: "esm",
      sourcemap: true,
      logLevel: "silent",
      plugins: [esbuildPlugin(options)],
      ...more,
    });
    return warnings.map(({ text }) => text).join("\n");
  },
  async rollup(app, entry, options, more) {
    const warnings = [];
    const bundle = await rollup({
      input: join(app, entry),
      plugins: [nodeResolve(), commonjs(), rollupPlugin(options)],
      onwarn: ({ message }) => warnings.push(message),
      ...more,
    });
    await bundle.write({ file: join(app, BUNDLE), sourcemap: true });
    return warnings.join("\n");
  },
  webpack: (app, entry, options, more) => runWebpack(app, entry, { plugins: [webpackPlugin(options)], ...more }),
  loader(app, entry, options, more) {
    const rules = [{ test: /\.js$/, loader: "stretto/loader", options }];
    return runWebpack(app, entry, { module: { rules }, ...more });
  },
  async vite(app, entry, options, more) {
    const warnings = [];
    await vite.build({
      root: app,
      customLogger: { ...vite.createLogger("silent"), warn: (message) => warnings.push(message) },
      logLevel: "warn",
      plugins: [vitePlugin(options)],
      build: {
        outDir: "out",
        sourcemap: true,
        minify: false,
        lib: { entry, formats: ["es"], fileName: () => "bundle.mjs" },
      },
      ...more,
    });
    return warnings.join("\n");
  },
};

import { rspack } from "@rspack/core";

const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default {
  module: {
    rules: [
      { test: /\.[cm]?[jt]sx?$/, enforce: "pre", loader: "stretto/loader", options: { packages: ["lodash.times"] } },
      { test: /\.ts$/, loader: "builtin:swc-loader", options: { jsc: { parser: { syntax: "typescript" } } } },
    ],
  },
  plugins: [new rspack.HtmlRspackPlugin()],
  devServer: { headers },
};

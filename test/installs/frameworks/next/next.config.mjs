import stretto from "stretto/webpack";

const options = { packages: ["lodash.times"] };
const headers = [
  { key: "Cross-Origin-Opener-Policy", value: "same-origin" },
  { key: "Cross-Origin-Embedder-Policy", value: "require-corp" },
];

export default {
  turbopack: { rules: { "*.{js,jsx,ts,tsx,mjs,cjs}": { loaders: [{ loader: "stretto/loader", options }] } } },
  // Only for `next build --webpack` and `next dev --webpack`.
  webpack: (config) => ({ ...config, plugins: [...config.plugins, stretto(options)] }),
  headers: async () => [{ source: "/:path*", headers }],
};

// Comlink's ES modules come without types of their own.
declare module "comlink/dist/esm/comlink.mjs" {
  export * from "comlink";
}

declare module "comlink/dist/esm/node-adapter.mjs" {
  export default function nodeEndpoint(port: unknown): import("comlink").Endpoint;
}

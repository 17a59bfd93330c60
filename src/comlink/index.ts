export { windowEndpoint } from "./endpoints.ts";
export { transferHandlers } from "./handlers.ts";
export { createEndpoint, finalizer, proxyMarker, releaseProxy } from "./symbols.ts";
export type {
  Endpoint,
  Local,
  LocalObject,
  ProxyMarked,
  ProxyMethods,
  ProxyOrClone,
  Remote,
  RemoteObject,
  TransferHandler,
  UnproxyOrClone,
} from "./types.ts";
export { proxy, transfer } from "./values.ts";
export { expose, wrap } from "./wrap.ts";

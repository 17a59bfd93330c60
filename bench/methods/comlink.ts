import { type Endpoint, expose, transfer, wrap } from "comlink";
import nodeAdapter from "comlink/dist/umd/node-adapter.js";
import type { Method, Port } from "../../src/lab/measure/index.ts";
import { type RpcApi, rpcMethod } from "../../src/lab/measure/methods/rpc.ts";

/** The adapter's module is the function itself, though its types declare a default export. */
const nodeEndpoint = nodeAdapter as unknown as (port: unknown) => Endpoint;

function endpointOf({ endpoint }: Port): Endpoint {
  return globalThis.process?.versions?.node ? nodeEndpoint(endpoint) : (endpoint as Endpoint);
}

/** Comlink as its README sets it up, with its own adapter in Node. */
export const comlinkMethod: Method = rpcMethod("comlink", {
  async connect({ port }) {
    const remote = wrap<RpcApi>(endpointOf(port));
    await remote.add(0, 0);
    return { remote };
  },
  expose: (api, { port }) => expose(api, endpointOf(port)),
  transfer,
});

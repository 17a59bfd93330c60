import { type ChannelOptions, createBirpc } from "birpc";
import type { Method, Port } from "../../src/lab/measure/index.ts";
import { type RpcApi, rpcMethod } from "../../src/lab/measure/methods/rpc.ts";

function channel(port: Port): ChannelOptions {
  return { post: (message) => port.post(message), on: (listener) => port.listen(listener) };
}

/** Birpc over postMessage, at its default options. */
export const birpcMethod: Method = rpcMethod("birpc", {
  async connect({ port, signal }) {
    const remote = createBirpc<RpcApi>({}, channel(port));
    signal.addEventListener("abort", () => remote.$close());
    await remote.add(0, 0);
    return { remote };
  },
  expose: (api, { port }) => createBirpc(api, channel(port)),
});

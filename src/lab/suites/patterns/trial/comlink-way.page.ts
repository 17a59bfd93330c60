import { wrap } from "comlink/dist/esm/comlink.mjs";
import nodeEndpoint from "comlink/dist/esm/node-adapter.mjs";
import type { Api } from "./api.ts";
import type { Open } from "./protocol.ts";

/** Comlink as its documentation sets it up, with its own adapter in Node. */
export const open: Open = (worker) => ({ calls: wrap<Api>("on" in worker ? nodeEndpoint(worker) : worker) });

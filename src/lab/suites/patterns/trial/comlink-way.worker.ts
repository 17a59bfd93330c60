import { expose } from "comlink/dist/esm/comlink.mjs";
import nodeEndpoint from "comlink/dist/esm/node-adapter.mjs";
import { api } from "./api.ts";

const nodePort = globalThis.process?.getBuiltinModule("node:worker_threads").parentPort;

expose(api, nodePort ? nodeEndpoint(nodePort) : undefined);

// Every export is a method that worker.ts serves.
export { postMessageMethod } from "../../src/lab/measure/index.ts";
export { strettoMessageMethod, strettoMethod } from "../../src/lab/measure/methods/rpc.ts";
export { birpcMethod } from "./birpc.ts";
export { comlinkMethod } from "./comlink.ts";
export { ringMethod } from "./ring.ts";

import { expose } from "stretto";
import { runBusyJob } from "./busy.ts";

const offset = await Promise.resolve(100);

const api = { add: (a: number, b: number) => offset + a + b, square: (n: number) => n * n, runBusyJob };
export type Api = typeof api;
expose(api);

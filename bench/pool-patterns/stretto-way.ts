import { Worker } from "node:worker_threads";
import { createPool } from "stretto";
import type { OpenPool } from "../../src/lab/patterns/protocol.ts";
import { callsThrough } from "./calls.ts";

/** Stretto's pool at its defaults, but for the size. */
export const openPool: OpenPool = (script, size) => {
  const pool = createPool<Record<string, (input: unknown) => unknown>>(() => new Worker(script), { size });
  return { calls: callsThrough((task, input) => pool.call[task](input)) };
};

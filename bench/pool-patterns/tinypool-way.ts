import { Tinypool } from "tinypool";
import type { OpenPool } from "../../src/lab/patterns/protocol.ts";
import { callsThrough } from "./calls.ts";

/** Tinypool at its defaults, but for the size. */
export const openPool: OpenPool = (script, size) => {
  const pool = new Tinypool({ filename: script.href, minThreads: size, maxThreads: size });
  return { calls: callsThrough((name, input) => pool.run(input, { name })) };
};

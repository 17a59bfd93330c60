import { fileURLToPath } from "node:url";
import { FixedThreadPool, type ThreadPoolOptions } from "poolifier";
import type { OpenPool } from "../../src/lab/patterns/protocol.ts";
import { callsThrough } from "./calls.ts";

/** Poolifier's pool of a fixed size, with these options. */
export function poolifierWith(options: ThreadPoolOptions): OpenPool {
  return (script, size) => {
    const pool = new FixedThreadPool(size, fileURLToPath(script), options);
    return { calls: callsThrough((task, input) => pool.execute(input, task)) };
  };
}

/** Poolifier at its defaults, which leave its queue off. */
export const openPool: OpenPool = poolifierWith({});

// The two ways to compute generations.
import { createPool } from "stretto";
import { Barrier } from "stretto/shared";
import { type Grids, step } from "./life.ts";
import type { Api } from "./worker.ts";

export interface Engine {
  threads: number;
  /** Resolves when its workers, if it has any, have started. */
  ready?: Promise<unknown>;
  /** Takes the grids from generation `from` to `from + steps`. */
  advance(grids: Grids, from: number, steps: number): unknown;
  /** Ends its workers. */
  close?(): unknown;
}

/** Computes on the main thread. */
export function plain(): Engine {
  return {
    threads: 1,
    advance(grids, from, steps) {
      for (let generation = from; generation < from + steps; generation++) step(grids, generation);
    },
  };
}

/** Starts a pool. Its grids must be in shared memory, so that a call does not copy them. */
export function stretto(): Engine {
  const size = Math.min(Math.max(navigator.hardwareConcurrency, 2), 4);
  const spawn = (): Worker => new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const pool = createPool<Api>(spawn, { size });
  const team = { size, barrier: new Barrier(size), tickets: new Uint32Array(new SharedArrayBuffer(4)) };
  return {
    threads: size,
    ready: pool.ready,
    // A barrier needs all its parties at once. A broadcast runs on every worker; ordinary calls might queue on one.
    advance: (grids, from, steps) => pool.broadcast.advance(grids, from, steps, team),
    close: () => pool.close({ force: true }),
  };
}

import { expose } from "stretto";
import type { Barrier } from "stretto/shared";
import { type Grids, HEIGHT, step } from "./life.ts";

/** What the workers share. */
export interface Team {
  size: number;
  barrier: Barrier;
  /** A counter. A broadcast gives all workers the same arguments, so each takes the next number as its band. */
  tickets: Uint32Array;
}

const api = {
  advance(grids: Grids, from: number, steps: number, { size, barrier, tickets }: Team): void {
    const band = Atomics.add(tickets, 0, 1) % size;
    const top = Math.floor((HEIGHT * band) / size);
    const bottom = Math.floor((HEIGHT * (band + 1)) / size);
    for (let generation = from; generation < from + steps; generation++) {
      step(grids, generation, top, bottom);
      // The next generation reads the neighbours' rows. The time-out frees this worker if another has died.
      if (!barrier.wait(10_000)) throw new Error("A worker did not reach the barrier.");
    }
  },
};

export type Api = typeof api;
expose(api);

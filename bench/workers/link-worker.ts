import { expose, remote } from "../../src/index.ts";
import type { Measurement } from "../../src/lab/measure/index.ts";
import type { Settings } from "../../src/lab/suites/blocking/protocol.ts";
import { box } from "../box.ts";
import { heldBytes } from "../memory-probe.ts";
import { measureViews, viewApi } from "../views.ts";

let produced = 0;
let disposed = 0;

class Adder {
  add(a: number, b: number): number {
    return a + b;
  }
  [Symbol.dispose](): void {
    disposed++;
  }
}

const api = {
  ...viewApi,
  box,
  heldBytes,
  add: (a: number, b: number): number => a + b,
  adder: remote(new Adder()),
  createAdder: () => remote(new Adder()),
  disposed: (): number => disposed,
  *count(from: number, items: number): Generator<number> {
    for (let i = 0; i < items; i++) yield from + i;
  },
  async *countAsync(from: number, items: number): AsyncGenerator<number> {
    for (let i = 0; i < items; i++) yield from + i;
  },
  /** Numbered arrays of numbers, which live on the heap, where every probe sees them. */
  *endless(length: number): Generator<number[]> {
    for (;;) yield new Array(length).fill(produced++ + 0.5);
  },
  produced: (): number => produced,
  /** Measured here, since a page may not block. */
  blockOnViews: (settings: Settings): Promise<Measurement> => measureViews(link.sync, link.call.last, settings),
};

/** What this worker exposes. */
export type LinkApi = typeof api;

const link = expose<typeof viewApi>(api);

import { connect, expose, remote } from "../../../src/index.ts";
import { type Measurement, parentPort } from "../../../src/lab/measure/index.ts";
import { Random } from "../../../src/lab/statistics/index.ts";
import type { Settings } from "../../../src/lab/suites/blocking/protocol.ts";
import { box } from "../blocking/box.ts";
import { rows } from "../calls/generators.ts";
import { heldBytes } from "./heaps.ts";
import { measureViews, viewApi } from "./views.ts";

let produced = 0;
let disposed = 0;
let madeRows: unknown[] = [];
const adopted: unknown[] = [];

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
  echo: (value: unknown): unknown => value,
  /** Serves these same functions on one more link. */
  adopt(port: MessagePort): void {
    adopted.push(connect(port, { expose: api }));
  },
  makeRows(count: number, seed: number): void {
    madeRows = rows(new Random(seed), count);
  },
  rows: (): unknown[] => madeRows,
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
const port = parentPort();
port.listen((message) => message === "rows" && port.post(madeRows));

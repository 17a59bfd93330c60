import { expose } from "../../src/index.ts";
import { parentPort } from "../../src/lab/measure/index.ts";
import { Random } from "../../src/lab/statistics/index.ts";
import { rows } from "../values/generators.ts";

let made: unknown[] = [];

const api = {
  make(count: number, seed: number): void {
    made = rows(new Random(seed), count);
  },
  rows: (): unknown[] => made,
};

/** What this worker exposes. */
export type RowsApi = typeof api;

expose(api);
const port = parentPort();
port.listen(() => port.post(made));

import { Papa } from "../libraries/papaparse.ts";
import { CSV_HEADER } from "./format.ts";

/** One worker's rows in one pass, as columns of milliseconds. */
export interface Times {
  roundtrip: number[];
  to: number[];
  from: number[];
}

/** The thesis's CSV, from the times of each pass and worker. */
export function csvText(passes: readonly (readonly Times[])[]): string {
  const parts = passes.flatMap((workers, repeat) =>
    workers.map(({ roundtrip, to, from }, worker) => {
      const rows = roundtrip.map((time, run) => [repeat, worker + 1, run + 1, time, to[run], from[run]]);
      return Papa.unparse(rows, { delimiter: ";", newline: "\n" });
    }),
  );
  return `${[CSV_HEADER, ...parts.filter(Boolean)].join("\n")}\n`;
}

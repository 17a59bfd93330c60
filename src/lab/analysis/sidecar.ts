import * as v from "../libraries/valibot.ts";
import { decoderFor } from "../payloads/decoder.ts";
import { parseSidecar } from "../results/files.ts";
import { type EntryResult, FORMAT } from "../results/format.ts";

const number = v.pipe(v.number(), v.finite());
const numbers = v.array(number);
const text = v.string();
const cell = v.union([text, number]);
const axis = v.object({ label: text, unit: v.optional(text) });
const maybe = v.optional(number);

/** The fields that the analysis reads. */
const SIDECAR = v.object({
  key: text,
  title: text,
  startedAt: text,
  status: text,
  reason: v.optional(text),
  hidden: v.optional(v.boolean()),
  timing: v.picklist(["transport", "end-to-end"]),
  entry: v.object({ test: text, workerAmount: number, runs: number, payload: text, payloadFile: text }),
  environment: v.object({ device: text, browser: text }),
  payload: v.optional(v.object({ bytes: number })),
  methods: v.array(
    v.object({
      method: text,
      name: text,
      csv: text,
      blocks: numbers,
      workerBlocks: v.array(v.array(v.nullable(number))),
      batch: number,
      percentiles: v.object({ count: number, p50: maybe, p99: maybe, p999: maybe, max: maybe }),
      blocked: v.optional(v.object({ mean: number })),
    }),
  ),
  skipped: v.array(v.object({ name: text, reason: text })),
  failed: v.optional(v.array(v.object({ name: text, status: text, reason: text }))),
  figures: v.array(
    v.object({
      title: text,
      x: axis,
      y: axis,
      series: v.array(
        v.object({
          name: text,
          // JSON stores a figure that is not finite as null, and plots leave it out.
          points: v.array(
            v.object({ x: cell, y: v.nullable(number), interval: v.optional(v.array(v.nullable(number))) }),
          ),
        }),
      ),
    }),
  ),
  tables: v.array(v.object({ title: text, columns: v.array(text), rows: v.array(v.array(v.nullable(cell))) })),
});

/** A checked sidecar, or `undefined` for text of another kind. Throws, naming the cause, if it is damaged or too new. */
export function readSidecar(bytes: Uint8Array, fileName: string): EntryResult | undefined {
  // Other JSON files may lie in the folder, and their faults are no concern here.
  if (!/^\d{4}-\d\d-\d\d_/.test(fileName) && !decoderFor(bytes).decode(bytes).includes(FORMAT)) return undefined;
  const result = parseSidecar(bytes);
  const [issue] = (result && v.safeParse(SIDECAR, result, { abortEarly: true }).issues) ?? [];
  if (issue) throw new Error(`its field "${v.getDotPath(issue)}" is damaged (${issue.message})`);
  return result;
}

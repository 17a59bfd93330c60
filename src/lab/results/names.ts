// The thesis's file names and folders, extended to the methods and payloads that it lacks.
import { METHODS, THESIS_TESTS, TRIP_TESTS } from "../plan/tests.ts";
import type { Entry, MethodName, PayloadKind } from "../plan/types.ts";
import type { Environment } from "./format.ts";

const KINDS: Record<Exclude<PayloadKind, "none">, [category: string, stem: string]> = {
  string: ["blob", "String"],
  buffer: ["blob", "Buffer"],
  number: ["float", "Number"],
  "float-array": ["float", "NumberArray"],
  "float64-array": ["float", "Float64Array"],
  "float-object": ["float", "FloatObject"],
  record: ["object", "Record"],
  records: ["object", "Records"],
  "nested-object": ["object", "NestedObject"],
  json: ["object", "OwnPayload"],
};

/** A user's text as one harmless part of a path, on any system. */
export function safeName(text: string): string {
  const name = [...text.replace(/[^\p{L}\p{N}._ -]+/gu, "-")].slice(0, 60).join("");
  const trimmed = name.replace(/^[. -]+|[. -]+$/g, "") || "unnamed";
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(trimmed) ? `_${trimmed}` : trimmed;
}

/** Local time as `YYYY-MM-DD_HH-MM-SS`. */
export function stampOf(date: Date): string {
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", "_").replaceAll(":", "-");
}

/** `<device>/<browser>/<category>/<test>`. */
export function folderOf(
  { test, payload, barrier }: Entry,
  { device, browser }: Pick<Environment, "device" | "browser">,
): string {
  const signal = (THESIS_TESTS[test]?.barrier ?? barrier) ? "latency" : "speed";
  const category = !TRIP_TESTS.includes(test) ? "suite" : payload === "none" ? signal : KINDS[payload][0];
  return [safeName(device), safeName(browser), category, test].join("/");
}

function sizeOf(entry: Entry): string {
  const { payload, payloadSize: bytes } = entry;
  if (payload === "string" || payload === "buffer") {
    const [unit, scale] = bytes >= 2 ** 20 ? ["MiB", 2 ** 20] : bytes >= 2 ** 10 ? ["KiB", 2 ** 10] : ["Bytes", 1];
    return `_${Math.trunc(bytes / scale)}${unit}`;
  }
  if (payload === "nested-object") return `_B${entry.breadth}D${entry.depth}L${entry.digits}`;
  if (payload === "records") return `_${entry.recordAmount}Records`;
  return payload.startsWith("float") ? `_${entry.floatAmount}Floats` : "";
}

function nameOf(entry: Entry, stem: string, withKeys: boolean): string {
  const keyed = withKeys && entry.payload.endsWith("-object");
  const keys = keyed ? `_${entry.randomKeys ? "Random" : "Deterministic"}Keys` : "";
  const counts = `${entry.repeats}Repeats_${entry.workerAmount}Workers_${entry.runs}Runs`;
  return `${stem}${sizeOf(entry)}_${counts}_${entry.workerRandomDispatch ? "Shuffled" : "Serial"}Dispatch${keys}`;
}

function payloadStem({ payload, barrier }: Entry): string {
  return payload === "none" ? (barrier ? "Signal" : "FreeSignal") : KINDS[payload][1];
}

function methodName(entry: Entry, method: MethodName, copy: number): string {
  const thesis = THESIS_TESTS[entry.test];
  if (thesis?.method === method && copy === 1) return nameOf(entry, thesis.stem, method === "postMessage");
  return nameOf(entry, `${METHODS[method].stem}${copy > 1 ? copy : ""}_${payloadStem(entry)}`, true);
}

/** The name of a method's CSV file. `copy` is 2 where the entry lists the method for the second time. */
export function csvName(entry: Entry, method: MethodName, copy: number, date: Date): string {
  return `${stampOf(date)}_${methodName(entry, method, copy)}_Raw.csv`;
}

/** The name of an entry's sidecar. */
export function sidecarName(entry: Entry, date: Date): string {
  if (!TRIP_TESTS.includes(entry.test)) return `${stampOf(date)}_${entry.test}.json`;
  const alone = entry.methods.length === 1;
  const name = alone ? methodName(entry, entry.methods[0], 1) : nameOf(entry, payloadStem(entry), true);
  return `${stampOf(date)}_${name}.json`;
}

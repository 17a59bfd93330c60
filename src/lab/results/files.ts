import { readJson } from "../payloads/json.ts";
import { type EntryResult, FORMAT, FORMAT_VERSION, type ResultFile } from "./format.ts";
import { folderOf, sidecarName, stampOf } from "./names.ts";

/** A finished entry, with its files: a CSV file for each of `result.methods`, in that order, and last the sidecar. */
export interface Outcome {
  result: EntryResult;
  files: ResultFile[];
}

/** Puts a result and the CSV text of each of its methods into files that are named after `date`. */
export function outcomeOf(found: EntryResult, csvTexts: readonly string[], date: Date): Outcome {
  const stamp = stampOf(date);
  const methods = found.methods.map((method) => ({ ...method, csv: stamp + method.csv.slice(stamp.length) }));
  const result = { ...found, methods };
  const folder = folderOf(result.entry, result.environment);
  const sidecar = { path: `${folder}/${sidecarName(result.entry, date)}`, text: `${JSON.stringify(result)}\n` };
  return {
    result,
    files: [...methods.map(({ csv }, i) => ({ path: `${folder}/${csv}`, text: csvTexts[i] })), sidecar],
  };
}

/** Reads a sidecar. Gives nothing for JSON of another kind, and throws for bad syntax or a version that is too new. */
export function parseSidecar(source: string | Uint8Array): EntryResult | undefined {
  const value = readJson(source).value as EntryResult | null;
  if (value?.format !== FORMAT) return undefined;
  if (!(value.version >= 1 && value.version <= FORMAT_VERSION)) {
    throw new Error(`its format is version ${value.version}, and this Stretto reads up to ${FORMAT_VERSION}`);
  }
  return value;
}

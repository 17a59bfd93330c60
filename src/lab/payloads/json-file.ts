import { basename } from "node:path";
import { MAX_JSON_BYTES, readJson } from "./json.ts";
import type { PayloadSpec } from "./spec.ts";
import { causeOf, readUserFile } from "./user-file.ts";

/** Reads the user's own payload from a JSON file. Node only. Throws an error that names the file and the cause. */
export function readJsonPayload(path: string): Extract<PayloadSpec, { kind: "json" }> {
  try {
    return { kind: "json", name: basename(path), text: readJson(readUserFile(path, MAX_JSON_BYTES)).text };
  } catch (cause) {
    throw new Error(`Cannot use ${path}: ${causeOf(cause)}.`, { cause });
  }
}

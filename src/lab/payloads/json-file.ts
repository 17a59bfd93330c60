import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { MAX_JSON_BYTES, readJson } from "./json.ts";
import { formatBytes, type PayloadSpec } from "./spec.ts";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "there is no such file",
  EACCES: "permission to read it is denied",
};

/** Reads the user's own payload from a JSON file. Node only. Throws an error that names the file and the cause. */
export function readJsonPayload(path: string): Extract<PayloadSpec, { kind: "json" }> {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is not an ordinary file");
    if (stats.size > MAX_JSON_BYTES) throw new Error(`it is larger than ${formatBytes(MAX_JSON_BYTES)}`);
    return { kind: "json", name: basename(path), text: readJson(readFileSync(path)).text };
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot use ${path}: ${REASONS[code] ?? message}.`, { cause });
  }
}

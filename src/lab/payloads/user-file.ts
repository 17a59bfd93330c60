// Users' files on disk. Node only.
import { readFileSync, statSync } from "node:fs";
import { formatBytes } from "./spec.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  ENOTDIR: "a file is in the way of a folder",
  EEXIST: "a file is in the way of a folder",
  EACCES: "permission is denied",
  EROFS: "the disk is read-only",
};

/** Why something failed, as a clause. The file system's common codes are put into words. */
export function causeOf(error: unknown): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  return CAUSES[code] ?? message;
}

/** The bytes of an ordinary file of at most `limit` bytes. Give what it throws to {@link causeOf}. */
export function readUserFile(path: string, limit: number): Uint8Array {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is not an ordinary file");
  if (stats.size > limit) throw new Error(`it is larger than ${formatBytes(limit)}`);
  return readFileSync(path);
}

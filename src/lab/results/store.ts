// Results on disk. Node only.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { causeOf } from "../payloads/user-file.ts";
import { type Outcome, outcomeOf, parseSidecar } from "./files.ts";
import type { EntryResult } from "./format.ts";
import { safeName } from "./names.ts";

/** Creates a file whole or not at all. Gives false, and changes nothing, if the name is taken. */
export function publish(path: string, content: string | Uint8Array): boolean {
  const draft = join(dirname(path), `.${randomUUID()}.part`);
  try {
    fs.writeFileSync(draft, content, { flag: "wx", flush: true });
    try {
      // Unlike a rename, a link fails where the name exists.
      fs.linkSync(draft, path);
    } catch {
      if (fs.lstatSync(path, { throwIfNoEntry: false })) return false;
      // The file system has no links.
      fs.renameSync(draft, path);
    }
    return true;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Creates all the files, or none if one's name is taken or the disk is full. */
function publishAll(directory: string, { files }: Outcome): boolean {
  const written: string[] = [];
  try {
    for (const { path, text } of files) {
      const target = join(directory, path);
      fs.mkdirSync(dirname(target), { recursive: true });
      if (!publish(target, text)) return false;
      written.push(target);
    }
    return true;
  } finally {
    if (written.length < files.length) for (const path of written) fs.rmSync(path);
  }
}

/**
 * Stores an entry, its sidecar last, so that a sidecar vouches for whole CSV files. Overwrites nothing: where a name
 * is taken, the time in the names moves on by a second. Gives the outcome as it was stored.
 */
export function saveOutcome(directory: string, { result, files }: Outcome): Outcome {
  const csvTexts = files.slice(0, -1).map(({ text }) => text);
  for (let time = Date.parse(result.startedAt); ; time += 1000) {
    const named = outcomeOf(result, csvTexts, new Date(time));
    if (publishAll(directory, named)) return named;
  }
}

/** The sidecars of one device and browser. One that cannot be read is left out, and its entry counts as not done. */
export function storedResults(directory: string, device: string, browser: string): EntryResult[] {
  const folder = join(directory, safeName(device), safeName(browser));
  if (!fs.existsSync(folder)) return [];
  const paths = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".json"));
  return paths.flatMap((path) => {
    try {
      const result = parseSidecar(fs.readFileSync(join(folder, path)));
      return result?.methods.every(({ csv }) => fs.existsSync(join(folder, dirname(path), csv))) ? [result] : [];
    } catch {
      return [];
    }
  });
}

/** Makes the folder, and throws an error that names the cause if results cannot be stored in it. */
export function prepareStore(directory: string): void {
  try {
    fs.mkdirSync(directory, { recursive: true });
    fs.accessSync(directory, fs.constants.W_OK);
  } catch (cause) {
    throw new Error(`Cannot store results in ${directory}: ${causeOf(cause)}.`, { cause });
  }
}

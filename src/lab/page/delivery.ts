// Getting results out of the page: uploads and downloads.
import { strToU8, Zip, ZipDeflate } from "fflate";
import { download } from "../report/dom.ts";
import { type Outcome, outcomeOf } from "../results/files.ts";
import type { ResultFile } from "../results/format.ts";
import { stampOf } from "../results/names.ts";
import type { Archive, Kept } from "./archive.ts";
import { messageOf } from "./faults.ts";
import { request } from "./origins.ts";

/** The lab's own endpoint. */
export const STORE = new URL("/results", location.href).href;

/** How many later names are tried when the lab's server has another result under the same one. */
const RENAMES = 5;

/** The last part of a file's path. */
function nameOf({ path }: ResultFile): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function blobOf({ path, text }: ResultFile): Blob {
  return new Blob([text], { type: path.endsWith(".csv") ? "text/csv" : "application/json" });
}

/** The same outcome in files that are named `seconds` later. Names tell only the second, so two can be alike. */
export function renamed({ result, files }: Outcome, seconds: number): Outcome {
  const texts = files.map(({ text }) => text);
  return outcomeOf(result, texts, new Date(Date.parse(result.startedAt) + seconds * 1000));
}

const isOwn = (endpoint: string): boolean => `${endpoint}/`.startsWith(`${STORE}/`);

/** `<endpoint>/<file name>`. The lab's own server is also told those folders that the endpoint leaves out. */
function addressOf(endpoint: string, file: ResultFile): URL {
  const url = new URL(endpoint);
  const given = url.pathname.split("/").filter(Boolean);
  const folders = isOwn(endpoint) ? file.path.split("/").slice(given.length - 1, -1) : [];
  url.pathname = [...given, ...[...folders, nameOf(file)].map(encodeURIComponent)].join("/");
  return url;
}

async function send(outcome: Outcome, endpoint: string, signal?: AbortSignal): Promise<void> {
  if (outcome.files.length === 0) throw new Error("its files are no longer in this browser");
  for (let attempt = 0; ; attempt++) {
    try {
      const { files } = attempt === 0 ? outcome : renamed(outcome, attempt);
      for (const file of files) await request(addressOf(endpoint, file), "send", blobOf(file), signal);
      return;
    } catch (error) {
      if ((error as Error).cause !== 409 || !isOwn(endpoint) || attempt === RENAMES) throw error;
    }
  }
}

/**
 * Tries each of a result's uploads that is not done, and notes how it went. `silent` collects the endpoints that did
 * not answer, with their problem, so that a long plan waits for each only once.
 */
export async function upload(
  kept: Kept,
  archive: Archive,
  silent: Map<string, string>,
  signal?: AbortSignal,
): Promise<void> {
  const waiting = kept.uploads.filter(({ done }) => !done);
  if (waiting.length === 0) return;
  const outcome = { result: kept.result, files: await archive.files(kept) };
  for (const target of waiting) {
    target.problem = silent.get(target.endpoint);
    if (target.problem) continue;
    try {
      await send(outcome, target.endpoint, signal);
      target.done = true;
    } catch (error) {
      target.problem = messageOf(error);
      if ((error as Error).cause === "silent") silent.set(target.endpoint, target.problem);
    }
  }
  await archive.update(kept);
}

/** Downloads one file under its own name. */
export function downloadFile(file: ResultFile): void {
  download(nameOf(file), blobOf(file));
}

/** Downloads all that the archive holds now, as a zip archive of the folders that `stretto report` reads. */
export async function downloadAll(archive: Archive): Promise<void> {
  // As blobs, which a browser can move to disk.
  const parts: Blob[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
  });
  for (const kept of await archive.results()) {
    for (const { path, text } of await archive.files(kept)) {
      const file = new ZipDeflate(path, { level: 1 });
      zip.add(file);
      file.push(strToU8(text), true);
    }
  }
  if (parts.length === 0) throw new Error("There is nothing to download: another tab has cleared the results.");
  zip.end();
  download(`stretto-results_${stampOf(new Date())}.zip`, new Blob(parts, { type: "application/zip" }));
}

import { lstat, mkdir, readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { formatBytes } from "../payloads/index.ts";
import { defaultsOf, THESIS_TESTS } from "../plan/index.ts";
import { parseSidecar } from "../results/files.ts";
import { folderOf, safeName } from "../results/names.ts";
import { publish } from "../results/store.ts";
import { placeOfAgent } from "../run/environment.ts";
import { HttpError, type Route } from "./http.ts";

/** The URL path below which uploads are taken. */
const PREFIX = "/results/";

/** The largest file that is taken. The most rows that an entry may have take about half of it. */
const MAX_UPLOAD_BYTES = 256 * 2 ** 20;

const FILE_NAME = /^[a-z\d][\w.-]{0,199}\.(csv|json)$/i;
const TYPES: Readonly<Record<string, string>> = { csv: "text/csv", json: "application/json" };

/** Where uploads go. */
export interface UploadOptions {
  /** The folder of results. */
  out: string;
  /** In bytes, for each file. */
  limit?: number;
  /** Takes the path below `out` of each new file. */
  onStored?(path: string): void;
}

/** The folders of a file that came by its name alone, as the original suite sends it. */
function impliedFolders(name: string, agent = ""): string[] {
  const { device, browser } = placeOfAgent(agent);
  const test = Object.keys(THESIS_TESTS).find((each) => name.includes(`_${THESIS_TESTS[each].stem}_`));
  if (!test) return [device, browser, "suite", "roundTrip"];
  return folderOf(defaultsOf(test), { device, browser }).split("/");
}

/** The four folders and the name that an upload is stored under. Refuses any part that is not a plain name. */
function placeOf(path: string, { headers }: IncomingMessage): string[] {
  const folders = path.split("/").filter(Boolean);
  const name = folders.pop() ?? "";
  const extension = FILE_NAME.exec(name)?.[1].toLowerCase();
  // safeName marks the names that Windows keeps for devices.
  if (!extension || safeName(name).startsWith("_")) {
    throw new HttpError(400, "A file's name is up to 200 letters, digits, dots, _ and -, and then .csv or .json.");
  }
  if (folders.length > 4 || folders.some((folder) => folder !== safeName(folder))) {
    throw new HttpError(400, "The folders are at most device/browser/category/test, each a plain name.");
  }
  if (headers["content-type"]?.split(";")[0].trim().toLowerCase() !== TYPES[extension]) {
    throw new HttpError(415, `Send a .${extension} file as ${TYPES[extension]}.`);
  }
  return [...folders, ...impliedFolders(name, headers["user-agent"]).slice(folders.length), name];
}

function checkContent(name: string, content: Buffer): void {
  if (content.length === 0) throw new HttpError(400, "The file is empty.");
  try {
    if (/\.json$/i.test(name) && !parseSidecar(content)) throw new Error("it is JSON of another kind");
  } catch (error) {
    throw new HttpError(400, `The file is no result of the lab: ${(error as Error).message}.`);
  }
}

/** Makes folders one at a time, so that none is made or entered through a link. */
async function makeFolders(root: string, names: readonly string[]): Promise<string> {
  let folder = root;
  for (const name of names) {
    folder = join(folder, name);
    await mkdir(folder).catch((error) => error.code === "EEXIST" || Promise.reject(error));
    if (!(await lstat(folder)).isDirectory()) throw new HttpError(403, `"${name}" is a link or a file, not a folder.`);
  }
  return folder;
}

/** Stores a file, and returns false if the same one is there already. */
async function writeNew(path: string, content: Buffer): Promise<boolean> {
  if (publish(path, content)) return true;
  const stats = await lstat(path);
  if (stats.isFile() && stats.size === content.length && content.equals(await readFile(path))) return false;
  throw new HttpError(409, "Another file has this name, and results are never overwritten.");
}

/**
 * Stores `PUT /results/[device/[browser/[category/[test/]]]]name` in the folders that `stretto report` reads. Folders
 * that are left out come from the user agent and the name. Sending the same file twice does no harm.
 */
export function uploadRoute({ out, limit = MAX_UPLOAD_BYTES, onStored }: UploadOptions): Route {
  return async ({ request, path, body }) => {
    if (request.method !== "PUT" || !path.startsWith(PREFIX)) return undefined;
    const place = placeOf(path.slice(PREFIX.length), request);
    const name = place[4];
    const content = await body(limit).catch((error) => {
      throw error instanceof HttpError ? new HttpError(413, `The file is larger than ${formatBytes(limit)}.`) : error;
    });
    checkContent(name, content);
    let isNew: boolean;
    try {
      await mkdir(out, { recursive: true });
      isNew = await writeNew(join(await makeFolders(out, place.slice(0, 4)), name), content);
    } catch (error) {
      if (error instanceof HttpError) throw error;
      throw new HttpError(507, `The server cannot write the file: ${(error as NodeJS.ErrnoException).code}.`);
    }
    if (isNew) onStored?.(place.join("/"));
    return { status: isNew ? 201 : 200, body: place.join("/") };
  };
}

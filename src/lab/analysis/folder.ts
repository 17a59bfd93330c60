import { createReadStream } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { causeOf } from "../payloads/user-file.ts";
import type { EntryResult } from "../results/format.ts";
import { readRows } from "./csv.ts";
import { combinedExhibits, exhibitsOf, factsOf, gapsOf, placeOf, seriesOf } from "./entries.ts";
import { counted, type Results } from "./model.ts";
import { settingsOf, TEST_FOLDERS } from "./names.ts";
import { type Samples, summarise } from "./samples.ts";
import { readSidecar } from "./sidecar.ts";

/** A folder that holds nothing to work on. The message says why. */
export class InputError extends Error {
  override name = "InputError";
}

/** How to read a folder. */
export interface ReadOptions {
  /** Whether to read the CSV files that a sidecar already sums up. Default true. */
  samples?: boolean;
  /** Called after each CSV file, with the share of all their bytes that is done. */
  onProgress?(fraction: number): void;
}

const MAX_SIDECAR_BYTES = 64 * 2 ** 20;
const STAMP_LENGTH = "YYYY-MM-DD_HH-MM-SS".length;

const isCsv = (path: string): boolean => /\.[ct]sv$|_Raw\.txt$/i.test(path);
const stampOf = (path: string): string => join(dirname(path), basename(path).slice(0, STAMP_LENGTH));

/** Reads one folder, once. */
class FolderReader {
  readonly results: Results = { series: [], exhibits: [], gaps: [], problems: [], places: new Map() };
  readonly #root: string;
  readonly #options: ReadOptions;
  readonly #visited = new Set<string>();
  readonly #sidecars: string[] = [];
  /** The CSV files that no sidecar has claimed yet, with their sizes. */
  readonly #csvs = new Map<string, number>();
  #bytes = { done: 0, all: 0 };

  constructor(root: string, options: ReadOptions) {
    this.#root = root;
    this.#options = options;
  }

  async read(): Promise<void> {
    await this.#walk(this.#root);
    const entries: [path: string, result: EntryResult][] = [];
    const unread = new Set<string>();
    for (const path of this.#sidecars) {
      const read = await this.#attempt(path, async () => {
        const result = readSidecar(await readFile(path), basename(path));
        if (result) entries.push([path, result]);
      });
      if (!read) unread.add(stampOf(path));
    }
    // Only the last try of an entry can leave a gap: `--resume` may have made up for an earlier one.
    entries.sort(([, a], [, b]) => Date.parse(a.startedAt) - Date.parse(b.startedAt));
    const lastTries = new Map(entries.map(([, result]) => [`${placeOf(result)}\n${result.key}`, result]));
    this.results.gaps = [...lastTries.values()].flatMap(gapsOf);
    for (const [path, result] of entries) await this.#attempt(path, () => this.#addEntry(path, result));
    await this.#attempt(this.#root, async () => {
      this.results.exhibits.push(...combinedExhibits(entries.map(([, result]) => result)));
    });
    for (const path of [...this.#csvs.keys()]) {
      await this.#attempt(path, async () => {
        if (unread.has(stampOf(path))) throw new Error("its sidecar could not be read");
        await this.#addBareCsv(path);
      });
    }
    this.results.places = new Map([...this.results.places].sort(([a], [b]) => a.localeCompare(b, "en")));
  }

  #nameOf(path: string): string {
    return relative(this.#root, path).replaceAll(sep, "/") || ".";
  }

  /** Does the work on one file, so that its failure is noted and stops nothing else. */
  async #attempt(path: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.results.problems.push({ path: this.#nameOf(path), reason: causeOf(error) });
      return false;
    }
  }

  async #walk(folder: string): Promise<void> {
    const real = await realpath(folder);
    if (this.#visited.has(real)) return;
    this.#visited.add(real);
    for (const name of (await readdir(folder)).sort()) {
      if (/^(\.|~\$|node_modules$|__MACOSX$)/.test(name)) continue;
      const path = join(folder, name);
      await this.#attempt(path, async () => {
        const info = await stat(path);
        if (info.isDirectory()) return this.#walk(path);
        if (!info.isFile()) return;
        if (/\.json$/i.test(name) && info.size <= MAX_SIDECAR_BYTES) this.#sidecars.push(path);
        if (/_Raw\.(xlsx?|ods|csv\.gz)$/i.test(name)) throw new Error("it is not plain text; save it as CSV");
        if (!isCsv(name)) return;
        this.#csvs.set(path, info.size);
        this.#bytes.all += info.size;
      });
    }
  }

  async #summarise(path: string): Promise<Samples> {
    try {
      return await summarise(() => readRows(createReadStream(path)));
    } finally {
      this.#bytes.done += this.#csvs.get(path) ?? 0;
      this.#options.onProgress?.(this.#bytes.done / this.#bytes.all || 0);
    }
  }

  #addFacts(place: string, facts: [string, string][]): void {
    const known = this.results.places.get(place) ?? [];
    for (const [name, value] of facts) {
      const values = known.filter(([other]) => other === name).map(([, other]) => other);
      // The measured step of the timer differs a little from entry to entry.
      if (name === "Timer resolution" ? values.length === 0 : !values.includes(value)) known.push([name, value]);
    }
    this.results.places.set(place, known);
  }

  async #addEntry(path: string, result: EntryResult): Promise<void> {
    this.#addFacts(placeOf(result), factsOf(result));
    this.results.exhibits.push(...exhibitsOf(result));
    for (const series of seriesOf(result, path)) {
      const csv = join(dirname(path), basename(series.source));
      series.source = this.#nameOf(csv);
      this.results.series.push(series);
      if (this.#options.samples !== false) {
        await this.#attempt(csv, async () => {
          if (!this.#csvs.has(csv) && !(await stat(csv)).isFile()) throw new Error("it is not a file");
          const samples = await this.#summarise(csv);
          const [found, expected] = [samples.all.count, series.percentiles.count];
          if (found !== expected) throw new Error(`it has ${counted(found, "row")}, and its sidecar says ${expected}`);
          series.samples = samples;
        });
      }
      this.#csvs.delete(csv);
    }
  }

  /** The thesis files results under `<device>/<browser>/<group>/<test>/`, wherever in that the root lies. */
  #placeOfCsv(path: string): string {
    const folders = dirname(path).split(sep);
    const end = folders.findLastIndex((folder) => !TEST_FOLDERS.has(folder.toLowerCase())) + 1;
    const named = end < folders.length ? folders.slice(0, end) : relative(this.#root, dirname(path)).split(sep);
    return named.filter(Boolean).slice(-2).join(" / ") || basename(this.#root);
  }

  async #addBareCsv(path: string): Promise<void> {
    const samples = await this.#summarise(path);
    const { blocks, ends, percentiles } = samples;
    const place = this.#placeOfCsv(path);
    const settings = settingsOf(basename(path), samples);
    this.results.series.push({
      ...settings,
      place,
      source: this.#nameOf(path),
      blocks,
      ends,
      percentiles,
      batch: 1,
      samples,
    });
    this.#addFacts(place, [["Files without a sidecar", "Their names and folders are all that is known of them."]]);
  }
}

/**
 * Reads every result below a folder, ours and the original suite's, one file at a time. A file that cannot be read
 * becomes a problem in the results. Rejects with an {@link InputError} if nothing can be read.
 */
export async function readResults(folder: string, options: ReadOptions = {}): Promise<Results> {
  const reader = new FolderReader(resolve(folder), options);
  try {
    await reader.read();
  } catch (cause) {
    const code = (cause as { code?: string }).code;
    if (!code) throw cause;
    const reason = { ENOENT: "it does not exist", ENOTDIR: "it is not a folder" }[code] ?? causeOf(cause);
    throw new InputError(`Cannot read ${folder}: ${reason}.`, { cause });
  }
  const { places, problems } = reader.results;
  if (places.size > 0) return reader.results;
  if (problems.length === 0) throw new InputError(`There are no results in ${folder}. Make some with "stretto bench".`);
  throw new InputError(`No result in ${folder} can be read.\n${describeProblems(problems)}`);
}

/** The first few problems, a line each. */
export function describeProblems(problems: Results["problems"], most = 20): string {
  const lines = problems.slice(0, most).map(({ path, reason }) => `  ${path}: ${reason}`.replace(/\p{Cc}/gu, "?"));
  return [...lines, ...(problems.length > most ? [`  and ${problems.length - most} more`] : [])].join("\n");
}

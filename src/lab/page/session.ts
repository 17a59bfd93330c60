// Runs a plan on the page, and keeps each result before anything else can go wrong.
import { type Entry, titleOf } from "../plan/index.ts";
import { currentEnvironment, lostOutcome, type Outcome, PAUSE_BETWEEN_ENTRIES, runEntry } from "../run/index.ts";
import type { Archive, Cursor, Job, Kept } from "./archive.ts";
import { downloadFile, renamed, STORE, upload } from "./delivery.ts";
import { byId } from "./dom.ts";
import { readNote, writeNote } from "./notes.ts";
import { Progress } from "./progress.ts";
import type { ResultList } from "./result-list.ts";
import { keepAwake } from "./wake-lock.ts";

/** Time for the page to draw a result before a quick plan goes on, in ms. */
const SETTLE = 50;

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      signal.removeEventListener("abort", end);
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener("abort", end);
  });
}

function endpointsOf({ csvEndpoint }: Entry, { store }: Job): string[] {
  const named = csvEndpoint && new URL(csvEndpoint, location.href).href;
  // Two copies on the lab's own server would count twice in its report.
  const stored = store && !`${named}/`.startsWith(`${STORE}/`);
  return [...(stored ? [STORE] : []), ...(named ? [named] : [])];
}

/** The running of plans, with the archive and the list that their results go to. */
export class Session {
  readonly #archive: Archive;
  readonly #list: ResultList;
  readonly #silent = new Map<string, string>();

  constructor(archive: Archive, list: ResultList) {
    this.#archive = archive;
    this.#list = list;
  }

  /** Runs a job from its entry `first` until it ends or `signal` aborts. Returns the entry that would be next. */
  async run(job: Job, first: number, signal: AbortSignal): Promise<number> {
    const { entries, quick, device } = job;
    const ended = new AbortController();
    const progress = new Progress(first, entries.length);
    let cursor: Cursor = { next: first };
    let wasHidden = false;
    this.#silent.clear();
    document.addEventListener("visibilitychange", () => (wasHidden = true), { signal: ended.signal });
    // A crash leaves no such note.
    addEventListener("pagehide", () => writeNote("left", String(cursor.started)), { signal: ended.signal });
    keepAwake(ended.signal, (held) => (byId("progress-wake").hidden = held));
    try {
      while (cursor.next < entries.length && !signal.aborted) {
        const index = cursor.next;
        progress.begin(index, titleOf(entries[index]));
        cursor = { next: index, started: Date.now() };
        await this.#archive.setCursor(cursor);
        wasHidden = document.hidden;
        const onProgress = (fraction: number): void => progress.advance(fraction);
        const outcome = await runEntry(entries[index], { quick, device, signal, onProgress });
        cursor = { next: index + 1 };
        const marked = renamed({ ...outcome, result: { ...outcome.result, hidden: wasHidden || undefined } }, 0);
        await this.#keep(job, index, marked, wasHidden, signal);
        if (cursor.next < entries.length) await pause(quick ? SETTLE : PAUSE_BETWEEN_ENTRIES, signal);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      ended.abort();
      await (cursor.next < entries.length ? this.#archive.setCursor({ next: cursor.next }) : this.#archive.setJob());
      progress.close();
    }
    return cursor.next;
  }

  /** Records the entry at `cursor` as crashed, if the tab ended in it without a word. Returns whether it did. */
  async recordCrash(job: Job, { next, started }: Cursor): Promise<boolean> {
    if (started === undefined || readNote("left") === String(started)) return false;
    const where = { environment: currentEnvironment(job.device), quick: job.quick, started: new Date(started) };
    const reason = "The tab ended while this entry ran. The usual cause is a lack of memory.";
    await this.#keep(job, next, lostOutcome(job.entries[next], where, "crashed", reason), false);
    return true;
  }

  async #keep(job: Job, index: number, found: Outcome, wasHidden: boolean, signal?: AbortSignal): Promise<void> {
    const entry = job.entries[index];
    const taken = new Set(this.#list.all.flatMap(({ paths }) => paths));
    let outcome = found;
    for (let seconds = 1; outcome.files.some(({ path }) => taken.has(path)); seconds++)
      outcome = renamed(found, seconds);
    const { result, files } = outcome;
    const kept: Kept = {
      id: `${result.startedAt} ${Math.random()}`,
      result,
      paths: files.map(({ path }) => path),
      uploads: endpointsOf(entry, job).map((endpoint) => ({ endpoint, done: false })),
      wasHidden,
    };
    await this.#archive.save(kept, files, { next: index + 1 });
    await upload(kept, this.#archive, this.#silent, signal);
    if (entry.download && !entry.csvEndpoint && result.status === "ok") {
      for (const file of result.methods.length > 0 ? files.slice(0, -1) : files) downloadFile(file);
    }
    await this.#list.add(kept, entry.visualizeResults);
  }
}

// Runs a plan on the page, and keeps each result before anything else can go wrong.
import { type Entry, titleOf } from "../plan/index.ts";
import { byId } from "../report/dom.ts";
import { currentEnvironment, lostOutcome, type Outcome, PAUSE_BETWEEN_ENTRIES, runEntry } from "../run/index.ts";
import type { Archive, Cursor, Job, Kept } from "./archive.ts";
import { downloadFile, renamed, STORE, upload } from "./delivery.ts";
import { readNote, writeNote } from "./notes.ts";
import { serverAnswers } from "./origins.ts";
import { Progress } from "./progress.ts";
import type { ResultList } from "./result-list.ts";
import { keepAwake } from "./wake-lock.ts";

/** Time for the page to draw a result before a quick plan goes on, in ms. */
const SETTLE = 50;

const STOPPED = "The plan was stopped.";
/** The browser keeps a paused plan under the page's port, so a server on another port could not offer it. */
const NO_SERVER = `The lab's server did not answer, so the plan was paused. It needs to run with --port ${location.port || 80}. If it shows a new link, open that.`;

/** Whether an entry measured all that it lists, which it cannot have done without its workers. */
function isWhole({ result: { status, skipped, failed = [] } }: Outcome): boolean {
  return status === "ok" && skipped.length + failed.length === 0;
}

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

  /** Runs a job from its entry `first` until it ends, `signal` aborts or the server stops. Returns whether it ended. */
  async run(job: Job, first: number, signal: AbortSignal): Promise<boolean> {
    const { entries, quick, device } = job;
    const ended = new AbortController();
    const progress = new Progress(first, entries.length);
    let cursor: Cursor = { next: first };
    let cause = STOPPED;
    let wasHidden = false;
    this.#silent.clear();
    document.addEventListener("visibilitychange", () => (wasHidden = true), { signal: ended.signal });
    // A crash leaves no such note.
    addEventListener("pagehide", () => writeNote("left", String(cursor.started)), { signal: ended.signal });
    keepAwake(ended.signal, (held) => (byId("progress-wake").hidden = held));
    try {
      await this.#archive.addJob(job, cursor);
      while (cursor.next < entries.length && !signal.aborted) {
        const index = cursor.next;
        progress.begin(index, titleOf(entries[index]));
        cursor = { next: index, started: Date.now() };
        await this.#archive.setCursor(job, cursor);
        wasHidden = document.hidden;
        const onProgress = (fraction: number): void => progress.advance(fraction);
        const outcome = await runEntry(entries[index], { quick, device, signal, onProgress });
        if (wasHidden) outcome.result.hidden = true;
        if (!isWhole(outcome) && !(await serverAnswers(signal))) {
          // The entry is not at fault. It is not recorded, and runs again when the plan is picked up.
          if (!signal.aborted) cause = NO_SERVER;
          break;
        }
        cursor = { next: index + 1 };
        await this.#keep(job, index, outcome, signal);
        if (cursor.next < entries.length) await pause(quick ? SETTLE : PAUSE_BETWEEN_ENTRIES, signal);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      ended.abort();
      await this.#leave(job, cursor.next, cause);
      progress.close();
    }
    return cursor.next === entries.length;
  }

  /**
   * Pauses a job whose tab has gone. Only for the tab whose turn it is, since any job that is not paused has then lost
   * its tab. If that tab crashed, this records the entry that it was in, and returns the job.
   */
  async recover(): Promise<Job | undefined> {
    const left = (await this.#archive.jobs()).find(({ cursor }) => !cursor.cause);
    if (!left) return undefined;
    const { job } = left;
    const { next, started } = left.cursor;
    if (started === undefined || readNote("left") === String(started))
      return void (await this.#leave(job, next, STOPPED));
    const where = { environment: currentEnvironment(job.device), quick: job.quick, started: new Date(started) };
    const reason = "The tab ended while this entry ran. The usual cause is a lack of memory.";
    await this.#keep(job, next, lostOutcome(job.entries[next], where, "crashed", reason));
    await this.#leave(job, next + 1, `The tab crashed in entry ${next + 1}, which is recorded.`);
    return job;
  }

  /** Keeps a job for later if it has entries left, and otherwise removes it. */
  #leave(job: Job, next: number, cause: string): Promise<void> {
    if (next >= job.entries.length) return this.#archive.removeJob(job);
    return this.#archive.setCursor(job, { next, cause, paused: Date.now() });
  }

  async #keep(job: Job, index: number, found: Outcome, signal?: AbortSignal): Promise<void> {
    const entry = job.entries[index];
    const taken = new Set(this.#list.all.flatMap(({ paths }) => paths));
    // This also writes the sidecar anew, with the mark of a hidden tab.
    let outcome = renamed(found, 0);
    for (let seconds = 1; outcome.files.some(({ path }) => taken.has(path)); seconds++)
      outcome = renamed(found, seconds);
    const { result, files } = outcome;
    const kept: Kept = {
      id: `${result.startedAt} ${Math.random()}`,
      result,
      paths: files.map(({ path }) => path),
      uploads: endpointsOf(entry, job).map((endpoint) => ({ endpoint, done: false })),
    };
    await this.#archive.addResult(kept, files, job, index + 1);
    await upload(kept, this.#archive, this.#silent, signal);
    if (entry.download && !entry.csvEndpoint && result.status === "ok") {
      for (const file of result.methods.length > 0 ? files.slice(0, -1) : files) downloadFile(file);
    }
    await this.#list.add(kept, entry.visualizeResults);
  }
}

// What the page keeps in the browser, so that a crash, a reload or a failed upload loses nothing.
import { type IDBPDatabase, openDB } from "idb";
import { digest } from "../payloads/index.ts";
import type { Entry } from "../plan/index.ts";
import type { EntryResult, ResultFile } from "../results/format.ts";

/** A plan, with the settings that it was started under. */
export interface Job {
  /** The same for the same plan and settings. Starting it again replaces its unfinished run, and no other. */
  id: string;
  entries: Entry[];
  quick: boolean;
  device: string;
  /** Whether results go to the lab's own server. */
  store: boolean;
  /** The query of the link that started it, if one did. */
  link?: string;
}

/** A job with its `id`. */
export function newJob(job: Omit<Job, "id">): Job {
  return { ...job, id: digest(job).toString(16) };
}

/** How far a job has come. */
export interface Cursor {
  next: number;
  /** When the entry `next` began, if it has. */
  started?: number;
  /** Why it paused, as a sentence. A job with none is running, or its tab has gone. */
  cause?: string;
  /** When it paused. */
  paused?: number;
}

/** One place that a result is sent to. */
export interface Upload {
  endpoint: string;
  done: boolean;
  /** Why it is not done. */
  problem?: string;
}

/** A result, without its files. */
export interface Kept {
  id: string;
  result: EntryResult;
  /** Those of its files. */
  paths: string[];
  uploads: Upload[];
  /** Where an earlier release kept `result.hidden`. */
  wasHidden?: boolean;
}

const VERSION = 1;

/** "job" has each job under `job<id>` and its cursor under `cursor<id>`. The others go by the id of a `Kept`. */
const STORES = ["job", "results", "files"] as const;

type Store = (typeof STORES)[number];

/** A value to put, or with none, a key to delete. */
type Change = [store: Store, key: string, value?: unknown];

/** IndexedDB, with memory standing in wherever that fails. No method rejects. */
export class Archive {
  readonly #database: Promise<IDBPDatabase>;
  /** The changes that the database has not taken. */
  readonly #unsaved = { job: new Map(), results: new Map(), files: new Map() };
  readonly #onFailure: (error: unknown) => void;

  constructor(onFailure: (error: unknown) => void) {
    this.#onFailure = onFailure;
    const upgrade = (database: IDBPDatabase): void => {
      for (const store of STORES) database.createObjectStore(store);
    };
    this.#database = Promise.resolve().then(() => openDB("stretto-lab", VERSION, { upgrade }));
  }

  async #use<Value>(work: (database: IDBPDatabase) => Promise<Value>): Promise<Value | undefined> {
    try {
      return await work(await this.#database);
    } catch (error) {
      this.#onFailure(error);
      return undefined;
    }
  }

  /** Makes all of the changes, or none. */
  async #write(...changes: Change[]): Promise<void> {
    for (const [store, key, value] of changes) this.#unsaved[store].set(key, value);
    await this.#use(async (database) => {
      const transaction = database.transaction(STORES, "readwrite");
      const writes = changes.map(async ([store, key, value]) =>
        value ? transaction.objectStore(store).put(value, key) : transaction.objectStore(store).delete(key),
      );
      await Promise.all([transaction.done, ...writes]);
      for (const [store, key] of changes) this.#unsaved[store].delete(key);
    });
  }

  async #readAll<Value>(name: Store): Promise<Map<string, Value>> {
    const saved = await this.#use(async (database) => {
      const { store } = database.transaction(name);
      const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()]);
      return keys.map((key, index): [string, Value] => [key as string, values[index]]);
    });
    const all = new Map([...(saved ?? []), ...this.#unsaved[name]]);
    return new Map([...all].filter(([, value]) => value));
  }

  /** Every job that has not been removed, the last to pause first. */
  async jobs(): Promise<{ job: Job; cursor: Cursor }[]> {
    const all = await this.#readAll<Job & Cursor>("job");
    return [...all]
      .filter(([key]) => key.startsWith("job"))
      .map(([key, job]) => ({ ...job, id: key.slice("job".length) }))
      .map((job) => ({ job, cursor: all.get(`cursor${job.id}`) ?? ({ next: 0 } as Cursor) }))
      .sort((a, b) => (b.cursor.paused ?? 0) - (a.cursor.paused ?? 0));
  }

  addJob(job: Job, cursor: Cursor): Promise<void> {
    return this.#write(["job", `job${job.id}`, job], ["job", `cursor${job.id}`, cursor]);
  }

  setCursor({ id }: Job, cursor: Cursor): Promise<void> {
    return this.#write(["job", `cursor${id}`, cursor]);
  }

  removeJob({ id }: Job): Promise<void> {
    return this.#write(["job", `job${id}`], ["job", `cursor${id}`]);
  }

  /** Saves a result and its files, and moves its job's cursor on to the entry `next`. */
  addResult(kept: Kept, files: ResultFile[], job: Job, next: number): Promise<void> {
    return this.#write(["results", kept.id, kept], ["files", kept.id, files], ["job", `cursor${job.id}`, { next }]);
  }

  /** Saves how a result's uploads stand. Its files go along, if they could not be saved before. */
  update(kept: Kept): Promise<void> {
    const files = this.#unsaved.files.get(kept.id);
    return this.#write(["results", kept.id, kept], ...(files ? [["files", kept.id, files] as Change] : []));
  }

  /** Every result, the oldest first. */
  async results(): Promise<Kept[]> {
    const all = [...(await this.#readAll<Kept>("results")).values()];
    for (const { result, wasHidden } of all) if (wasHidden) result.hidden = true;
    return all.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** A result's files: none, if another tab has cleared them. */
  async files({ id }: Kept): Promise<ResultFile[]> {
    return this.#unsaved.files.get(id) ?? (await this.#use((database) => database.get("files", id))) ?? [];
  }

  async removeResults(all: readonly Kept[]): Promise<void> {
    await Promise.all(all.map(({ id }) => this.#write(["results", id], ["files", id])));
  }
}

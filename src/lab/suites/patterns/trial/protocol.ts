// A trial is the life of one worker, called by one way, in a new process or frame. It starts the worker, then sends
// it loads, one after another. Of the lab, it imports only this folder, the check of payloads and the
// child's side of a process.
import type { Api } from "./api.ts";

/** A way to call a worker. */
export interface Way {
  name: string;
  /** The URL of the module for the main thread, which exports an {@link Open} as `open`. */
  main: string;
  /** The URL of the worker's script. A pool has none, and its `main` exports an {@link OpenPool} as `openPool`. */
  worker?: string;
  /** Holds a Stretto link to messages. */
  transport?: "message";
}

/** The worker's functions, as the main thread calls them. */
export type Calls = { [Name in keyof Api]: (...args: Parameters<Api[Name]>) => Promise<ReturnType<Api[Name]>> };

/** Connects to a worker that has only just been created. `transport` is for Stretto, and is read after the calls. */
export type Open = (worker: Worker, way: Way) => { calls: Calls; transport?(): string | undefined };

/** Makes the pool of that name, which starts its own workers. */
export type OpenPool = (name: string) => Promise<ReturnType<Open>>;

/** The sequences of calls that a trial can send. */
export type LoadName = "first" | "frame" | "chain" | "burst" | "handler" | "loop" | "in-flight";

/** What a trial is to run. */
export interface TrialOrder {
  way: Way;
  /** The loads always come in one order, and the trial ends after this one. */
  lastLoad: LoadName;
  /** For a frame: a URL that answers with the milliseconds of CPU time that the browser's pages have used. */
  cpuUrl?: string;
}

/** What a load found, in milliseconds. */
export interface LoadResult {
  times: number[];
  /** For a load that goes by frames: the CPU time of all threads in one frame, where that can be read. */
  cpu?: number;
}

/** What a trial found, in milliseconds. */
export interface TrialResult {
  /** From `new Worker`, or the import of a pool, to the first answer. */
  start: number;
  loads: Partial<Record<LoadName, LoadResult>>;
  transport?: string;
}

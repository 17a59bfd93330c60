import type { Alarms } from "./alarms.ts";
import type { Ledger } from "./ledger.ts";
import type { Driver } from "./machine.ts";
import type { ReadyQueue } from "./ready-queue.ts";
import type { Strand, StrandJob } from "./strand.ts";
import type { Host, Resource } from "./types.ts";

/** A section that a job is in. */
export interface Hold<Job extends StrandJob> {
  /** Identifies the resource: each has its own `use` function. */
  readonly use: Resource["use"];
  readonly strand: Strand<Job>;
  /** The highest ceiling of this hold and those below it. */
  readonly ceiling: number;
}

/** What jobs and sections see of the loop of rounds, slices and budgets. */
export interface EngineState<Job extends StrandJob> extends Driver {
  readonly host: Host;
  readonly alarms: Alarms;
  readonly ledger: Ledger;
  readonly ready: ReadyQueue<Strand<Job>>;
  /** The sections that jobs are in, latest last. */
  readonly holds: Hold<Job>[];
  /** The jobs that wait for a promise or a key, and so may be in no queue. */
  readonly waiting: Set<Job>;
  /** Called between slices. Each submits the calls that have reached a link, without waiting for the event loop. */
  readonly inlets: Set<() => void>;
  running: Strand<Job> | undefined;
  /**
   * Whether a job has settled or awaited a promise, so that microtasks may be waiting. They cannot run during a round,
   * so the round ends early, before it resumes a suspended strand or starts a link's handler.
   */
  owesTurn: boolean;
  /** The time. Just after a slice, this reuses the reading of the clock that ended the slice. */
  now(): number;
  /**
   * Makes a strand ready. `mayRunNow` says that no job's code is on the stack, and that no other job is about to wake.
   */
  enqueue(strand: Strand<Job>, mayRunNow?: boolean): void;
  /** Ends the slice if a more urgent strand is ready and may run, or if the running job was aborted. */
  reconsider(): void;
  /** Called when the last pending job has settled. */
  drained?: () => void;
}

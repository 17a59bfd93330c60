import type { Alarms } from "./alarms.ts";
import type { Ledger } from "./ledger.ts";
import type { Driver } from "./machine.ts";
import type { ReadyQueue } from "./ready-queue.ts";
import type { Strand, StrandJob } from "./strand.ts";
import type { Host, Resource } from "./types.ts";

/** A section that a job is in. */
export interface Hold<Job extends StrandJob> {
  /** Stands for the resource. */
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
  /** Called between slices, to take in jobs that need no event loop to arrive. */
  readonly inlets: Set<() => void>;
  running: Strand<Job> | undefined;
  /** Whether promise reactions are due. They get their turn before any long job goes on. */
  owesTurn: boolean;
  /** The time. Between two slices, that is the reading which ended the first. */
  now(): number;
  /** Makes a strand ready. `mayRunNow` says that no job's code is on the stack, and that no other job is about to wake. */
  enqueue(strand: Strand<Job>, mayRunNow?: boolean): void;
  /** Ends the slice if a more urgent strand is ready and may run, or if the running job was aborted. */
  reconsider(): void;
  /** Called when the last pending job has settled. */
  drained?: () => void;
}

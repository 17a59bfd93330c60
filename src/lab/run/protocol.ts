// What the threads of one method tell each other, apart from the round trips themselves. After its first message,
// a worker is controlled over a channel of its own, so that a timed message holds the payload and nothing else.
import type { Setup } from "../measure/worker-group.ts";
import { type PayloadSpec, payloadSource } from "../payloads/index.ts";
import type { MethodName, Timing } from "../plan/types.ts";
import type { Times } from "../results/csv.ts";

/** What a method's threads are there to do. */
export interface Task {
  method: MethodName;
  /** Absent for a bare signal. */
  spec?: PayloadSpec;
  timing: Timing;
  barrier: boolean;
  shuffle: boolean;
  seed: number;
}

/** The first message to a worker of a round trip. */
export interface TripSetup extends Setup {
  task: Task;
  control: MessagePort;
  /** From worker to worker, one worker takes the main thread's part. It is given these ports to each of the others. */
  responders?: { control: MessagePort; requests: MessagePort }[];
}

/** A responder's record of a segment, on its own clock. A reading is `span` round trips. */
export interface Log {
  /** When each reading's first request had arrived. */
  received: number[];
  /** When each reading's last reply was about to leave. */
  sent: number[];
  /** With transport timing, the digests of the last request and the last reply. */
  digests?: [request: number, reply: number];
}

/** How a worker that answers is controlled. */
export interface ResponderApi {
  now(): number;
  begin(readings: number, span: number): void;
  end(): Log;
}

/** An unbroken series of runs, by every worker of a method. */
export interface Segment {
  /** Rows for each worker. */
  samples: number;
  /** Round trips in each row. */
  batch: number;
  /** Unrecorded rows that come first, to wake the threads and bring their caches back. */
  leadIn: number;
  /** Runs a second, or 0 for one after another. */
  rate: number;
}

/** What a segment found. */
export interface SegmentResult {
  workers: Times[];
  clockError: number;
}

/** How the worker that takes the main thread's part is controlled. */
export interface DispatcherApi {
  run(segment: Segment): Promise<SegmentResult>;
}

/** A control link never spins, and so takes no time from the method that is measured. */
export const CONTROL_LINK = { transport: "message" } as const;

/** Makes a task's payloads. */
export function sourceOf({ spec, seed }: Task): () => unknown {
  return spec ? payloadSource(spec, seed) : () => null;
}

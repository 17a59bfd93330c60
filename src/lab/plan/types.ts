import type { PayloadSpec } from "../payloads/index.ts";

/** "transport" is the thesis's definition. "end-to-end" runs from value in hand to value in hand. */
export type Timing = "transport" | "end-to-end";

/** A way of moving a value to a worker and back. */
export type MethodName =
  "postMessage" | "transfer" | "json" | "atomics" | "sharedSignal" | "workerToWorker" | "stretto" | "strettoMessage";

/** What a round trip carries. */
export type PayloadKind = PayloadSpec["kind"] | "none";

/** One entry of a plan, with every default filled in. `FIELDS` describes each field. */
export interface Entry {
  test: string;
  /** The name of a case, for a suite that has them. No plan file can set it. */
  case?: string;
  repeats: number;
  workerAmount: number;
  runs: number;
  workerRandomDispatch: boolean;
  payload: PayloadKind;
  payloadSize: number;
  floatAmount: number;
  recordAmount: number;
  breadth: number;
  depth: number;
  digits: number;
  randomKeys: boolean;
  payloadFile: string;
  payloadJson: string;
  taskSet: string;
  methods: MethodName[];
  timing: Timing;
  barrier: boolean;
  rate: number;
  seed: number;
  warmUp: number;
  timeBox: number;
  timeout: number;
  visualizeResults: boolean;
  download: boolean;
  csvEndpoint: string;
}

/** An entry as it is written in a plan. */
export type EntryInput = Pick<Entry, "test"> & Partial<Entry>;

/** A plan that is refused. The message names the entry and the field. */
export class PlanError extends Error {
  override name = "PlanError";
}

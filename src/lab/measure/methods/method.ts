// A method is a way to call another thread. The thesis's tests, the suites and the benchmarks against other libraries
// all measure methods of this one shape.
import { capabilities } from "../../../index.ts";
import type { PayloadSpec } from "../../payloads/index.ts";
import type { Port } from "../threads.ts";

/** What the other thread is asked to do: add a pair of numbers, send a value back, or transfer a buffer back. */
export type Operation = "add" | "echo" | "transfer";

/** What each end of a method is given. */
export interface Wiring {
  /** Leads to the other end. */
  port: Port;
  operation: Operation;
  /** The kind of payload, for the methods that write it as bytes. Absent for a bare signal. */
  spec?: PayloadSpec;
  /** Shared by both ends, if the method has `sharedBytes`. */
  memory?: SharedArrayBuffer;
  /** Aborts when this end should release what it holds. */
  signal: AbortSignal;
}

/** The steps before a value is sent and after it arrives. End-to-end timing counts them; transport timing does not. */
export interface Packing {
  pack(value: unknown): unknown;
  unpack(packed: unknown): unknown;
}

/** The calling end of a method. */
export interface Channel {
  /** One round trip, from a packed request to the packed reply or a promise of it. */
  call(request: unknown): unknown;
  /** What carries the calls, where a method has a choice. */
  transport?: string;
  /** Resolves when the other end has entered its `AnswerLoop`, if it has one. */
  looping?(): Promise<void>;
}

/** Turns a packed request into a packed reply. */
export type Answer = (request: unknown) => unknown;

/** Blocks its thread until it has answered that many requests. */
export type AnswerLoop = (requests: number) => void;

/** Both ends of a way to call another thread. */
export interface Method {
  name: string;
  /** Why it cannot carry this payload in this engine, if it cannot. */
  lack?(spec?: PayloadSpec): string | undefined;
  /** The size of the shared memory that it needs to be given. */
  sharedBytes?(spec?: PayloadSpec): number;
  /** Absent where values are sent as they are. Each end makes its own. */
  packing?(wiring: Wiring): Packing;
  /** In the calling thread. Resolves once calls can be made. */
  open(wiring: Wiring): Promise<Channel>;
  /** In the answering thread. A method that does not answer from the event loop returns a loop for its caller to run. */
  serve(wiring: Wiring, answer: Answer): AnswerLoop | undefined;
}

/** The calling end of a method, with its packing. */
export type Caller = Channel & Packing;

/** The packing that leaves values as they are. */
export const AS_IS: Packing = { pack: (value) => value, unpack: (packed) => packed };

/** The packing for one end of a method. */
export function packingOf(method: Method, wiring: Wiring): Packing {
  return method.packing?.(wiring) ?? AS_IS;
}

/** Opens the calling end of a method. */
export async function openCaller(method: Method, wiring: Wiring): Promise<Caller> {
  return { ...(await method.open(wiring)), ...packingOf(method, wiring) };
}

/** Why this engine has no shared memory, if it has none. */
export function sharedMemoryLack(): string | undefined {
  const found = capabilities();
  return found.sharedMemory ? undefined : `${found.reason} ${found.fix}`;
}

/** Why this thread cannot wait for shared memory without blocking, if it cannot. */
export function waitAsyncLack(): string | undefined {
  return (
    sharedMemoryLack() ??
    (typeof Atomics.waitAsync === "function" ? undefined : "This engine has no Atomics.waitAsync.")
  );
}

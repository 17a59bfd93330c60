import { withTimeout } from "./clock.ts";
import { measure } from "./engine.ts";
import { startThread, type Thread, threadRole } from "./threads.ts";
import type { Measurement, MeasureOptions, Workload } from "./types.ts";

/** What a worker is asked to do: add a pair of numbers, send a value back, or transfer a buffer back. */
export type Operation = "add" | "echo" | "transfer";

/** An open way to one worker. */
export interface Channel {
  /** One round trip. The input is a pair for "add", any value for "echo" and an ArrayBuffer for "transfer". */
  call(input: never): Promise<unknown>;
  /** What carries the calls, where a method has a choice. */
  transport?: string;
  /** Lets go of whatever ending the worker would leave behind. */
  close?(): unknown;
}

/** A way of talking to a worker, with both of its ends. */
export interface Method {
  name: string;
  /** Runs in the parent. */
  open(thread: Thread, operation: Operation): Promise<Channel>;
  /** Runs in the worker. */
  serve(operation: Operation): void;
}

/** A channel, with the worker behind it. */
export interface Session {
  channel: Channel;
  thread: Thread;
  close(): Promise<void>;
}

/** Methods to be measured against each other. */
export interface Trial<Input> {
  /** A worker script that passes these methods to `serveMethods`. */
  script: URL;
  methods: readonly Method[];
  operation: Operation;
  workload: Workload<Input>;
  /** Turns a channel's single call into one run, for runs of several calls. */
  run?(call: (input: unknown) => Promise<unknown>): (input: Input) => unknown;
}

/** A measurement of methods, with the transport of each that had a choice. */
export interface TrialResult extends Measurement {
  transports: Record<string, string>;
}

const START_TIMEOUT = 30_000;
const CLOSE_TIMEOUT = 5000;

/** In a worker: serves whichever of `methods` the parent started it for. */
export function serveMethods(methods: readonly Method[]): void {
  const [operation, name] = threadRole().split(":");
  const method = methods.find((candidate) => candidate.name === name);
  if (!method) throw new Error(`This worker has no method named "${name}".`);
  method.serve(operation as Operation);
}

/** Starts a worker for one method, and waits until it answers. */
export async function openSession(script: URL, method: Method, operation: Operation): Promise<Session> {
  const thread = startThread(script, `${operation}:${method.name}`);
  try {
    const opening = Promise.race([method.open(thread, operation), thread.failed]);
    const channel = await withTimeout(opening, START_TIMEOUT, `Starting ${method.name}`);
    const close = async (): Promise<void> => {
      try {
        await withTimeout(Promise.resolve(channel.close?.()), CLOSE_TIMEOUT, `Closing ${method.name}`);
      } finally {
        await thread.terminate();
      }
    };
    return { channel, thread, close };
  } catch (error) {
    await thread.terminate();
    throw error;
  }
}

/** Measures each method on a new worker of its own, and ends the workers whatever happens. */
export async function measureMethods<Input>(trial: Trial<Input>, options: MeasureOptions = {}): Promise<TrialResult> {
  const sessions: Session[] = [];
  const closed = new AbortController();
  try {
    for (const method of trial.methods) sessions.push(await openSession(trial.script, method, trial.operation));
    const transports: Record<string, string> = {};
    const variants = trial.methods.map(({ name }, index) => {
      const { channel } = sessions[index];
      if (channel.transport) transports[name] = channel.transport;
      const call = channel.call as (input: unknown) => Promise<unknown>;
      return { name, run: trial.run?.(call) ?? call };
    });
    const signal = options.signal ? AbortSignal.any([options.signal, closed.signal]) : closed.signal;
    const measuring = measure(variants, trial.workload, { ...options, signal });
    return { ...(await Promise.race([measuring, ...sessions.map(({ thread }) => thread.failed)])), transports };
  } finally {
    closed.abort();
    await Promise.allSettled(sessions.map((session) => session.close()));
  }
}

/*
 * What a worker of Node or Bun prints comes to its parent as messages, on ports that do not keep the parent alive. So
 * messages may still wait there as the parent ends. Here they are read without the event loop.
 */

import type { Readable, Writable } from "node:stream";
import type { MessagePort, Worker } from "node:worker_threads";
import { dispatch, takePort } from "./output-ports.ts";
import { threads } from "./platform.ts";

/** A worker may print as fast as its parent reads, so one look at its port takes no more messages than this. */
const MAX_MESSAGES = 1_000_000;

/** For each linked worker of this thread that has not exited, the function that passes on its output. */
const forwarders: Set<() => void> = /* @__PURE__ */ new Set();

/** Passes on all that this thread's linked workers have printed so far. */
export function forwardAllOutput(): void {
  for (const forward of forwarders) forward();
}

/**
 * Sees to it that a worker's output is passed on before the worker or this thread has ended. Returns a function that
 * passes it on now, or undefined for what is not a live worker of `node:worker_threads`.
 */
export function watchOutput(worker: Worker): (() => void) | undefined {
  if (!worker.stdout || !worker.stderr || worker.threadId < 0) return undefined;
  // In Node the two streams share one port.
  const ports = new Set([worker.stdout, worker.stderr].map(takePort));
  const forward = (): void => {
    for (const port of ports) if (port) deliverWaiting(port);
    emptyInto(worker.stdout, process.stdout);
    emptyInto(worker.stderr, process.stderr);
  };
  forwarders.add(forward);
  // At `exit`, a write can no longer wait for a full pipe. So the output is passed on at `beforeExit`, and `exit` is
  // the fallback for endings that skip that event. `beforeExit` is heard only once, or a worker that never stops
  // printing would keep the process alive.
  stopListening();
  process.once("beforeExit", forwardAllOutput).on("exit", forwardAllOutput);
  worker.once("exit", () => {
    forward();
    forwarders.delete(forward);
    if (forwarders.size === 0) stopListening();
  });
  return forward;
}

function stopListening(): void {
  process.off("beforeExit", forwardAllOutput).off("exit", forwardAllOutput);
}

/**
 * Hands the messages that wait on a port to its listeners. All are taken first, as that is quicker than printing them.
 */
function deliverWaiting(port: MessagePort): void {
  const messages: unknown[] = [];
  while (messages.length < MAX_MESSAGES) {
    const next = threads?.receiveMessageOnPort(port);
    if (!next) break;
    messages.push(next.message);
  }
  for (const message of messages) dispatch(port, message);
}

/**
 * If `source` is piped to `target`, writes all that it holds, even if `target` is full. Otherwise it is the app's to
 * read.
 */
function emptyInto(source: Readable, target: Writable): void {
  if (source.readableLength === 0) return;
  const { pipes } = (source as unknown as { _readableState: { pipes: Writable[] } })._readableState;
  // Each read emits `data`, which the pipe writes.
  if (pipes.includes(target)) while (source.read() !== null);
}

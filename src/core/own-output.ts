/*
 * A worker of Node or Bun posts one write to its parent, and buffers all later ones until the parent asks for more. The
 * worker hears that request only on its event loop, so if it is ended before then, the buffered output is lost. This
 * file makes the worker post each write at once.
 */

import type { Writable } from "node:stream";
import { setImmediate } from "./globals.ts";
import { perThread } from "./thread.ts";

/** The name of the symbol of the method that makes a worker's stream post what it keeps: in Node, and in Bun. */
const POST_METHOD = /kStdioWantsMoreDataCallback|flushSync/i;

/**
 * Beyond this many writes in one turn of the event loop, a stream keeps them after all. A worker can post faster than
 * its parent can print, and an endless loop of writes would leave the parent no time even to end it.
 */
const MAX_POSTS_PER_TURN = 1000;

/** Called when a stream buffers a write because of that limit. `postKept` posts what the stream has buffered. */
export type OnKept = (postKept: () => void) => void;

/** Node's and Bun's stream, with the members that their types leave out. */
type WorkerStream = Writable & Record<symbol, () => void> & { readonly writableBuffer: unknown[] };

const listeners = /* @__PURE__ */ perThread("output.1", () => new Set<OnKept>());

/** Has this worker's stdout and stderr post each write at once, or else tell `onKept`. Safe to call again. */
export function postOutputAtOnce(onKept: OnKept): void {
  if (listeners().size === 0) {
    for (const stream of [process.stdout, process.stderr]) postWritesAtOnce(stream as unknown as WorkerStream);
  }
  listeners().add(onKept);
}

function postWritesAtOnce(stream: WorkerStream): void {
  // There is no public way to do this. A stream that lacks the method is left as it is.
  const keys = [stream, Object.getPrototypeOf(stream)].flatMap(Object.getOwnPropertySymbols);
  const key = keys.find(({ description }) => POST_METHOD.test(description ?? ""));
  if (!key) return;
  const post = stream[key].bind(stream);
  let postsInTurn = 0;

  const postKept = (): void => {
    if (!stream.writableCorked && stream.writableBuffer.length > 0) post();
  };
  const afterWrite = (): void => {
    if (postsInTurn === 0) setImmediate(() => (postsInTurn = 0));
    if (++postsInTurn <= MAX_POSTS_PER_TURN) postKept();
    else for (const onKept of listeners()) onKept(postKept);
  };
  for (const name of ["write", "end", "uncork"] as const) {
    const method = stream[name];
    stream[name] = (...args: unknown[]) => {
      const result = Reflect.apply(method, stream, args.map(deferCallback));
      afterWrite();
      return result;
    };
  }
  // `keepBackPressure` has to see the parent's requests for more, by wrapping the method. That works only in Node,
  // which looks the method up on the stream for each request.
  if (!Object.hasOwn(stream, key)) keepBackPressure(stream, key);
  postKept();
}

/**
 * Delays a write's callback to the next tick. Posting a write makes the stream run the callback of the write before it.
 * The link may post writes while a frame is half sent, and the app's code must not run at that point.
 */
function deferCallback(argument: unknown): unknown {
  if (typeof argument !== "function") return argument;
  return (error: unknown): void => (error ? argument(error) : process.nextTick(argument, error));
}

/**
 * With every write posted at once, the stream's buffer never fills, so a `pipe` would not wait for a slow parent. This
 * counts what has been written since the parent last asked for more, and bases the result of `write` and the `drain`
 * event on that count. Node calls the method at `key` whenever the parent asks for more.
 */
function keepBackPressure(stream: WorkerStream, key: symbol): void {
  const { write, [key]: wantsMore } = stream;
  let unreadLength = 0;
  const isFull = (): boolean => unreadLength >= stream.writableHighWaterMark;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const hasRoom = Reflect.apply(write, stream, [chunk, ...rest]);
    unreadLength += chunk.length;
    return hasRoom && !isFull();
  };
  stream[key] = (): void => {
    const owesDrain = isFull() && !stream.writableNeedDrain;
    unreadLength = 0;
    wantsMore.call(stream);
    if (owesDrain) stream.emit("drain");
  };
}

/*
 * What a worker of Node or Bun prints comes to its parent on ports that the runtime keeps to itself. This file has all
 * that depends on how it keeps them. Where that is not as expected, no port is found and nothing is changed.
 *
 * If a worker was made with `stdout: true` or `stderr: true`, its first output makes such a port keep the process alive
 * for as long as the worker lives, even if nobody reads the stream. So `takePort` also changes the port to keep the
 * process alive only while its stream has a reader.
 */

import type { Readable } from "node:stream";
import type { MessagePort } from "node:worker_threads";
import { isBun } from "./platform.ts";

const hasReader = (stream: Readable): boolean => stream.readableFlowing !== null;

/** The port behind a worker's `stdout` or `stderr`. Call it once for each stream. */
export function takePort(stream: Readable): MessagePort | undefined {
  return isBun ? takeBunPort(stream) : takeNodePort(stream);
}

/** Hands a message that was taken from such a port to the runtime's listener. */
export function dispatch(port: MessagePort, data: unknown): void {
  if (isBun) (port as unknown as EventTarget).dispatchEvent(new MessageEvent("message", { data }));
  else port.emit("message", data);
}

/**
 * Node keeps the port on the stream, under the symbol `kPort`. The flag under `kIncrementsPortRef` says whether reading
 * the stream keeps the process alive.
 */
function takeNodePort(stream: Readable): MessagePort | undefined {
  const keyOf = (name: string): symbol | undefined =>
    Object.getOwnPropertySymbols(stream).find(({ description }) => description === name);
  const holdsKey = keyOf("kIncrementsPortRef");
  if (holdsKey && Reflect.get(stream, holdsKey)) {
    Object.defineProperty(stream, holdsKey, { get: () => hasReader(stream) });
  }
  const portKey = keyOf("kPort");
  return portKey && Reflect.get(stream, portKey);
}

/**
 * Bun hides the port in a closure. The stream's `_read` calls `postMessage` on it to ask for more output, so this
 * replaces `postMessage` for one such call, and notes its `this`.
 */
function takeBunPort(stream: Readable): MessagePort | undefined {
  const { prototype } = globalThis.MessagePort;
  const { postMessage } = prototype;
  // By reflection, as the bundle would take `._read` for a private name of its own, and shorten it.
  const read: (size: number) => void = Reflect.get(stream, "_read");
  let port: MessagePort | undefined;
  prototype.postMessage = function (this: unknown): void {
    port = this as MessagePort;
  };
  try {
    read.call(stream, 0);
  } finally {
    prototype.postMessage = postMessage;
  }
  if (port && !hasReader(stream)) {
    port.unref();
    Reflect.set(stream, "_read", (size: number): void => {
      if (hasReader(stream)) port?.ref();
      read.call(stream, size);
    });
  }
  return port;
}

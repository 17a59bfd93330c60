/*
 * What a worker of Node or Bun prints comes to its parent on ports that the runtime keeps to itself. This file has all
 * that depends on how it keeps them. Where that is not as expected, no port is found and nothing is changed.
 *
 * With `stdout: true` or `stderr: true`, the first output makes such a port keep the process alive for as long as the
 * worker lives, though nobody reads it. So `takePort` also has it do that only for a stream that has a reader.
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

/** Node has the port on the stream, under a symbol, and under another whether reading keeps the process alive. */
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

/** Bun has the port in a closure. It shows only as the `this` of the `postMessage` by which the stream asks for more. */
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

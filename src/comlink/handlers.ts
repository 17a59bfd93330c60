// The built-in transfer handlers, and the two ways in which an object crosses by reference.
import { release, remote } from "../index.ts";
import { finalize, perform } from "./operations.ts";
import type { Owner, Path } from "./protocol.ts";
import { createProxy } from "./proxy.ts";
import { proxyMarker } from "./symbols.ts";
import { throwHandler } from "./thrown.ts";
import type { TransferHandler } from "./types.ts";
import { handlers, isObject, references } from "./values.ts";
import { expose, wrap } from "./wrap.ts";

/** The key by which a link disposes a remote object, also where the engine lacks `Symbol.dispose`. */
const DISPOSE = Symbol.dispose ?? Symbol.for("Symbol.dispose");

function openPort(object: unknown): [MessagePort, Transferable[]] {
  const { port1: kept, port2: sent } = new MessageChannel();
  expose(object, kept);
  return [sent, [sent]];
}

/**
 * Makes the remote object through which a proxy reaches `object`. Each sending gets a new one, so each proxy is
 * released separately, and each release runs the finalizer.
 */
function lend(object: unknown): Owner {
  const run = (operation: number, path: Path, ...args: unknown[]): unknown => perform(object, operation, path, args);
  return remote({ run, [DISPOSE]: () => finalize(object) }) as Owner;
}

function borrow(owner: Owner): unknown {
  return createProxy({
    run: (operation, path, args) => owner.run(operation, path, ...args),
    release: () => void release(owner as never),
    isOptional: true,
    isReleased: false,
  });
}

const proxyHandler: TransferHandler<unknown, MessagePort> = {
  canHandle: (value): value is unknown => isObject(value) && !!value[proxyMarker],
  serialize: openPort,
  deserialize: (port) => wrap(port),
};

function addBuiltIns(): typeof handlers {
  // Another copy of the package has added them, and the app may have changed them since.
  if ("lend" in (references as object)) return handlers;
  Object.assign(references, { openPort, lend, borrow });
  return handlers.set("proxy", proxyHandler).set("throw", throwHandler);
}

/** The transfer handlers, by name. The first that can handle a value sends it. `"proxy"` and `"throw"` are built in. */
export const transferHandlers: Map<string, TransferHandler<unknown, unknown>> = addBuiltIns();

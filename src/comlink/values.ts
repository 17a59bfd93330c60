// Arguments and results on their way to and from a link: transfer handlers, and the marks of `proxy` and `transfer`.
import { transfer as moveWith, StrettoError } from "../index.ts";
import { ESCAPED, LENT, type Owner, TAG, type Tagged } from "./protocol.ts";
import { proxyMarker } from "./symbols.ts";
import { ofThread } from "./thread.ts";
import type { ProxyMarked, TransferHandler } from "./types.ts";

type Handler = TransferHandler<unknown, unknown>;

/** The ways to send an object by reference. */
export interface References {
  /** Exposes it on a new port. This is `serialize` of the built-in handler for proxies, and apps may call it. */
  openPort(object: unknown): [MessagePort, Transferable[]];
  /**
   * Lends it as a remote object of the existing link, which needs no new port. This is used in place of `openPort`,
   * unless the app has replaced the built-in handler's `serialize`.
   */
  lend(object: unknown): Owner;
  /** Makes the proxy of what was lent. */
  borrow(owner: Owner): unknown;
}

/**
 * `handlers.ts` fills in both of these. Their contents need the modules for proxies and links, which import this file,
 * so defining them here would make a circle of imports.
 */
export const handlers: Map<string, Handler> = ofThread("handlers.1", new Map());
export const references = ofThread("references.1", {} as References);

const transferLists = ofThread("transfers.1", new WeakMap<object, Transferable[]>());

export function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === "object" ? value !== null : typeof value === "function";
}

/**
 * Marks an argument, a result or an assigned value to cross by reference, and returns it. The other end gets a proxy.
 */
export function proxy<Type extends NonNullable<unknown>>(object: Type): Type & ProxyMarked {
  const marked = Object(object);
  marked[proxyMarker] = true;
  return marked;
}

/**
 * Marks an argument, a result or an assigned value to move these buffers or ports instead of copying them. Returns it.
 */
export function transfer<Type>(value: Type, transferables: Transferable[]): Type {
  transferLists.set(value as object, transferables);
  return value;
}

function tag(name: Tagged[typeof TAG], value: unknown): Tagged {
  return { [TAG]: name, value };
}

function serialize(handler: Handler, value: unknown): Tagged {
  if (handler.serialize === references.openPort) return tag(LENT, references.lend(value));
  const [name] = [...handlers].find((entry) => entry[1] === handler) as [string, Handler];
  const [sent, transferables] = handler.serialize(value);
  return transferables?.length ? moveWith(tag(name, sent), transferables) : tag(name, sent);
}

/** What to give to the link for a value. */
export function toWire(value: unknown): unknown {
  for (const handler of handlers.values()) if (handler.canHandle(value)) return serialize(handler, value);
  if (!isObject(value)) return value;
  const transferables = transferLists.get(value);
  if (transferables) moveWith(value, transferables);
  return TAG in value ? tag(ESCAPED, value) : value;
}

/** The value for what the link has delivered. For an error that was thrown, this throws. */
export function fromWire(arrived: unknown): unknown {
  if (!isObject(arrived) || !(TAG in arrived)) return arrived;
  const { [TAG]: name, value } = arrived as unknown as Tagged;
  if (name === LENT) return references.borrow(value as Owner);
  if (name === ESCAPED) return value;
  const handler = handlers.get(name);
  if (handler) return handler.deserialize(value);
  throw new StrettoError("NOT_CLONEABLE", `The receiver has no transfer handler "${name}". Add it at both ends.`);
}

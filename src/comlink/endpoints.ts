// Tells the kinds of endpoint apart, and makes the party that suits each.
import { connect, expose, type Link, StrettoError } from "../index.ts";
import { ADAPTED, adapting } from "./adapted.ts";
import { Bus } from "./bus.ts";
import { Connection, type Party } from "./connection.ts";
import type { Peer } from "./protocol.ts";
import type { Endpoint, MessageSource, WindowLike } from "./types.ts";

/** Next's edge runtime has a `process` with no version of Node, whose functions only throw. */
const threads = globalThis.process?.versions?.node
  ? globalThis.process.getBuiltinModule?.("node:worker_threads")
  : undefined;

/** Whether a value is an instance of a class of the web platform, in any realm. */
const isA = (value: object, name: string): boolean => Object.prototype.toString.call(value) === `[object ${name}]`;

const isWindow = (value: object): value is Window => (value as Window).window === value;

const isPort = (value: object): value is MessagePort =>
  isA(value, "MessagePort") || (!!threads && value instanceof threads.MessagePort);

const isWorker = (value: object): boolean => isA(value, "Worker") || (!!threads && value instanceof threads.Worker);

const isWebWorkerScope = (value: object): boolean => value === globalThis && "DedicatedWorkerGlobalScope" in value;

/** Makes an endpoint that posts to a window, if that has the origin `targetOrigin`, and hears it on `context`. */
export function windowEndpoint(window: WindowLike, context: MessageSource = globalThis, targetOrigin = "*"): Endpoint {
  return adapting<Endpoint>(window, {
    postMessage: (message, transfer) => window.postMessage(message, targetOrigin, transfer),
    addEventListener: (...args) => context.addEventListener(...args),
    removeEventListener: (...args) => context.removeEventListener(...args),
  });
}

/** The endpoint that leads to this thread's creator. */
export function defaultEndpoint(): Endpoint {
  return (isWebWorkerScope(globalThis) ? globalThis : (threads?.parentPort ?? globalThis)) as Endpoint;
}

const originalOf = (endpoint: Endpoint): object => (endpoint as { [ADAPTED]?: object })[ADAPTED] ?? endpoint;

/**
 * The object by which an endpoint's party is looked up. For an adapter of a worker or a port it is the worker or port
 * itself, since that can have only one link, however many adapters it has.
 */
export function identityOf(endpoint: Endpoint): object {
  // A window of another origin throws when it is asked for almost anything, a symbol included.
  if (Object(endpoint) === endpoint && isWindow(endpoint)) return endpoint;
  if (typeof endpoint?.postMessage !== "function" || !(endpoint.addEventListener || isWorker(endpoint))) {
    throw new StrettoError("BAD_OPTION", "An endpoint must have postMessage and addEventListener, as a Worker does.");
  }
  const original = originalOf(endpoint);
  return isWindow(original) ? endpoint : original;
}

/** Lets a Node worker exit, unless the app has a listener of its own on `parentPort`. One listener is the link's. */
function letWorkerEnd(link: Link<Peer>): void {
  const port = threads?.parentPort;
  if (port && port.listenerCount("message") <= 1) link.unref();
}

export function createParty(endpoint: Endpoint): Party {
  // A window that is given without `windowEndpoint` is used both to post and to listen. The target origin "/" means
  // this page's own.
  if (isWindow(endpoint)) return new Bus(windowEndpoint(endpoint, endpoint, "/"), undefined);
  const original = originalOf(endpoint);
  if (isWindow(original)) return new Bus(endpoint, original);
  // Closing the link between a worker and its creator would end the worker, so neither end does.
  if (original === threads?.parentPort || isWebWorkerScope(original))
    return new Connection({ open: ({ expose: api, ...options }) => expose(api, options), onIdle: letWorkerEnd });
  const open = (options: object): Link<Peer> => connect(original as MessagePort, options);
  if (isWorker(original)) return new Connection({ open, onIdle() {} });
  if (isPort(original)) return new Connection({ open, onIdle: (link) => link.close().then(() => original.close()) });
  return new Bus(endpoint, undefined);
}

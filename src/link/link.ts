import { FOR_SERVERS } from "../core/build.ts";
import { requireSharedMemory } from "../core/capabilities.ts";
import { advice, unsupported } from "../core/errors.ts";
import { checkJobOptions } from "../core/job-options.ts";
import { badOption, check, checkOptions, ofType } from "../core/options.ts";
import { ASYNC_DISPOSE, inWebWorker, threads } from "../core/platform.ts";
import { perThread } from "../core/thread.ts";
import { type AnyEndpoint, type Endpoint, listen } from "../transport/endpoint.ts";
import { linkClosed, scriptFailed } from "../transport/liveness.ts";
import {
  endpointOf,
  isSimulatedWorker,
  offerPort,
  type SimulatedWorker,
  simulatesWorkers,
} from "../transport/simulated-worker.ts";
import { type LinkOptions, linkRules } from "./options.ts";
import { Session } from "./session.ts";
import { createStubs } from "./stubs.ts";
import type { Link, LinkMembers, UnknownApi } from "./types.ts";

/** The endpoints that have had a link. A second one would read the first one's messages. */
const linked = /* @__PURE__ */ perThread("linked.1", () => new WeakSet<object>());

/** Opens a session over an endpoint, or throws if that or the options will not do. */
export function open(endpoint: AnyEndpoint, options: LinkOptions): Session {
  checkOptions(options, linkRules());
  if (options.transport === "shared") requireSharedMemory();
  if (linked().has(endpoint)) throw badOption(`This endpoint has had a link.${advice("Use a new endpoint.")}`);
  const session =
    FOR_SERVERS && isSimulatedWorker(endpoint) ? openSimulated(endpoint, options) : new Session(endpoint, options);
  linked().add(endpoint);
  return session;
}

/** Adds `await using` support to a link or a pool, and freezes it, so that UI frameworks do not wrap it in a proxy. */
export function seal(members: { close(): Promise<void> }): object {
  return Object.freeze(Object.assign(members, { [ASYNC_DISPOSE]: () => members.close() }));
}

/** Makes the `Link` object through which the app uses a session. */
export function present<Api>(session: Session): Link<Api> {
  const { outgoing, incoming, handles, channel, blockingCalls, shutdown } = session;
  const setReferenced = (referenced: boolean): void => {
    session.referenced = referenced;
    channel.rest();
  };
  const link: LinkMembers<Api> = {
    call: createStubs(outgoing.call.bind(outgoing), true),
    with(options) {
      checkJobOptions(options);
      return createStubs((name, args) => outgoing.call(name, args, options));
    },
    notify: createStubs((name, args) => outgoing.notify(name, args), true),
    sync: createStubs((name, args) => blockingCalls.call(name, args, undefined), true),
    syncWith(options) {
      checkJobOptions(options);
      return createStubs((name, args) => blockingCalls.call(name, args, options));
    },
    get ready() {
      return session.awaitReady();
    },
    get transport() {
      return channel.transport;
    },
    get closed() {
      return shutdown.closed;
    },
    ref: () => setReferenced(true),
    unref: () => setReferenced(false),
    stats: () => ({
      pending: outgoing.unsettled,
      running: incoming.jobs.size,
      handles: handles.size,
      buffers: session.buffers.size,
      queuedBytes: channel.outbox.queuedBytes(),
      missedDeadlines: outgoing.missedDeadlines,
    }),
    async close() {
      await shutdown.close(linkClosed());
    },
  };
  channel.rest();
  session.status.link = seal(link) as Link;
  return link as Link<Api>;
}

/** Makes a link to a `SharedWorker` that calls `serve`. */
export function connect<Api = UnknownApi>(worker: { readonly port: Endpoint }, options?: LinkOptions): Link<Api>;
/**
 * Makes a link to a worker that calls `expose`, or over a port whose other end calls `connect`. It returns at once,
 * and calls are kept until the other end has started.
 *
 * @example
 * import { connect } from "stretto";
 * const link = connect<Calculator>(new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
 * await link.call.add(1, 2);
 */
export function connect<Api = UnknownApi>(endpoint: Endpoint, options?: LinkOptions): Link<Api>;
export function connect<Api>(target: object, options: LinkOptions = {}): Link<Api> {
  const given = target as (Partial<AnyEndpoint> & { port?: AnyEndpoint }) | undefined;
  const endpoint = given?.postMessage ? given : given?.port;
  // A window of another origin would throw if it were asked for `terminate`.
  if (!endpoint?.postMessage || endpoint.window || !(endpoint.terminate || endpoint.start))
    throw badOption(
      `connect() takes a Worker or a MessagePort.${advice("Or give it a SharedWorker, or a windowEndpoint().")}`,
    );
  const session = open(endpoint as AnyEndpoint, options);
  if (endpoint !== given) {
    listen(given as AnyEndpoint, "error", (event: ErrorEvent) => {
      if (!session.startup.isOver) session.shutdown.finish(scriptFailed(event));
    });
  }
  session.startup.expectPeer();
  return present(session);
}

/**
 * Offers a worker's functions to the thread that made it, and returns the link, whose methods are that thread's.
 * It keeps the worker alive.
 *
 * @example
 * import { expose } from "stretto";
 * expose({ add: (a: number, b: number) => a + b });
 */
export function expose<HostApi = UnknownApi>(api: object, options: Omit<LinkOptions, "expose"> = {}): Link<HostApi> {
  check("The API to expose", api, ofType("object"));
  if (FOR_SERVERS && simulatesWorkers()) return exposeInSimulation(api, options);
  const parent = threads?.parentPort ?? (inWebWorker() && globalThis);
  if (!parent) {
    throw unsupported(`expose() works only in a worker.${advice("Use serve() or connect(port, { expose }).")}`);
  }
  const session = open(parent as AnyEndpoint, { ...options, expose: api });
  session.referenced = true;
  return present(session);
}

/**
 * Opens a link to a worker that a test runner simulates on this thread. A blocking call could never be answered there,
 * so the link uses messages, on which such a call throws at once.
 */
function openSimulated(worker: SimulatedWorker, options: LinkOptions): Session {
  const endpoint = endpointOf(worker, (error) => session.shutdown.finish(error));
  const session: Session = new Session(endpoint, { ...options, transport: "message" });
  return session;
}

function exposeInSimulation<HostApi>(api: object, options: LinkOptions): Link<HostApi> {
  const serve = (port: MessagePort): Link<HostApi> =>
    present(open(port, { ...options, expose: api, transport: "message" }));
  checkOptions(options, linkRules());
  return serve(offerPort(serve));
}

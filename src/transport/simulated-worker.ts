/*
 * `@vitest/web-worker` runs a worker's file on the test's own thread, and gives only that file a `self`. `expose` is in
 * another file, so it cannot tell which worker has called it. Instead it records an offer here: a port, and the stack
 * trace of the call. The link to a simulated worker then looks for the offer whose stack trace names that worker's
 * file.
 */
import { unsupported } from "../core/errors.ts";
import { MessageChannel } from "../core/globals.ts";
import { perThread } from "../core/thread.ts";
import { after } from "../core/timers.ts";
import type { AnyEndpoint } from "./endpoint.ts";
import { intercept, type OnGone } from "./liveness.ts";

/** What is read of such a worker: the path of its file, and a queue that is null once that file has run. */
export interface SimulatedWorker extends AnyEndpoint {
  readonly _vw_name: string;
  readonly _vw_messageQueue: unknown;
}

type Port = MessagePort & AnyEndpoint;

/** A call of `expose`. */
interface Offer {
  /** The stack trace of the call. */
  readonly stack: string;
  /** Leads to the link that the call returned. */
  readonly port: Port;
  /** Makes one more link with the same API. */
  readonly serveAgain: (port: MessagePort) => void;
  /** The path of the worker that has taken it. */
  takenBy: string | undefined;
}

/** How often a link looks for its worker's offer (ms). Nothing tells when a worker's file has run. */
const POLL_INTERVAL = 2;

const allOffers = /* @__PURE__ */ perThread("offers.1", (): Offer[] => []);

const isSimulatedClass = (Class: unknown): boolean => "__VITEST_WEB_WORKER__" in Object(Class);

/** Whether `new Worker` on this thread makes a simulated one. */
export const simulatesWorkers = (): boolean => isSimulatedClass(globalThis.Worker);

export const isSimulatedWorker = (endpoint: object): endpoint is SimulatedWorker =>
  isSimulatedClass(endpoint.constructor);

/** For `expose`: a port that will lead to the creator of the worker whose file is calling. */
export function offerPort(serveAgain: Offer["serveAgain"]): MessagePort {
  const { port1, port2 } = new MessageChannel();
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = Infinity;
  const stack = String(new Error().stack).replaceAll("\\", "/");
  Error.stackTraceLimit = stackTraceLimit;
  allOffers().push({ stack, port: port1, serveAgain, takenBy: undefined });
  return port2;
}

/**
 * The endpoint to link over in place of a simulated worker. `onGone` hears if its offer cannot be told from another.
 */
export function endpointOf(worker: SimulatedWorker, onGone: OnGone): AnyEndpoint {
  const { port1, port2 } = new MessageChannel();
  const path = decodeURI(worker._vw_name).replace(/^\/@fs\/|\?.*/g, "");
  // If this worker's file has yet to run, all offers so far are from other workers, and are skipped.
  const firstIndex = worker._vw_messageQueue ? allOffers().length : 0;
  const poll = (): void => {
    const [offer, ...others] = findOffers(allOffers().slice(firstIndex), path, !worker._vw_messageQueue);
    if (!offer) stopPolling = after(POLL_INTERVAL, poll, false);
    else if (others.length > 0)
      onGone(unsupported("Call expose() in each simulated worker's own file, to tell them apart."));
    else if (offer.takenBy) offer.serveAgain(port2);
    else {
      offer.takenBy = path;
      relay(port2, offer.port);
      relay(offer.port, port2);
    }
  };
  let stopPolling = after(0, poll, false);
  return asWorker(port1, worker, () => stopPolling());
}

/** The offers that may be from the worker whose file is `path`. More than one means that the right one is unknown. */
function findOffers(offers: Offer[], path: string, hasRun: boolean): Offer[] {
  const free = offers.filter(({ takenBy }) => !takenBy);
  const own = free.filter(({ stack }) => stack.includes(`${path}:`));
  if (own.length > 0 || !hasRun) return own.slice(-1);
  // Vitest runs a file only once for workers that start together. Those that it skips share the API of the first.
  const shared = offers.filter(({ takenBy }) => takenBy === path);
  // If the worker's file only imports the file that calls `expose`, no stack trace names it. Any free offer may then be
  // the right one. Of those with the same stack trace, the newest is used.
  const unnamed = new Map(free.map((offer) => [offer.stack, offer]));
  const fresh = shared.length > 0 && unnamed.get(shared[0].stack);
  return fresh ? [fresh] : shared.length > 0 ? shared.slice(-1) : [...unnamed.values()];
}

function relay(from: Port, to: Port): void {
  from.onmessage = ({ data, ports }) => to.postMessage(data, [...ports]);
  from.addEventListener("close", () => to.close());
  from.unref?.();
}

/** Joins a port's messages with a worker's errors and its end. */
function asWorker(port: Port, worker: AnyEndpoint, onEnd: () => void): AnyEndpoint {
  const sourceOf = (type: string): AnyEndpoint => (type === "error" ? worker : port);
  let isEnded = false;
  const endpoint: AnyEndpoint = {
    postMessage: (message, transfer) => port.postMessage(message, transfer as Transferable[]),
    addEventListener: (type, ...rest) => sourceOf(type).addEventListener?.(type, ...rest),
    removeEventListener: (type, ...rest) => sourceOf(type).removeEventListener?.(type, ...rest),
    ref: () => port.ref?.(),
    unref: () => port.unref?.(),
    terminate() {
      if (isEnded) return;
      isEnded = true;
      onEnd();
      port.close();
      worker.terminate?.();
    },
  };
  intercept(worker, "terminate", () => isEnded || endpoint.terminate?.());
  return endpoint;
}

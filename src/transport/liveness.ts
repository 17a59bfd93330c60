import { FOR_SERVERS } from "../core/build.ts";
import { advice, StrettoError } from "../core/errors.ts";
import { setImmediate, setTimeout } from "../core/globals.ts";
import { inPage, inWebWorker, isBun, isDeno, soon, threads } from "../core/platform.ts";
import { after } from "../core/timers.ts";
import { type AnyEndpoint, listen, patch } from "./endpoint.ts";

/** Hears why a thread is gone. */
export type OnGone = (error: StrettoError) => void;

/** The error for a peer that is gone. `what` finishes "The worker …". */
export function workerFailed(what: string, cause?: unknown): StrettoError {
  const detail = (cause as Error | undefined)?.message ?? cause;
  return new StrettoError(
    "WORKER_FAILED",
    `The worker ${what}${detail ? ` (${String(detail)})` : ""}.${advice("Start a new one.")}`,
    cause === undefined ? undefined : { cause },
  );
}

/** The error for a web worker's `error` event. */
export function scriptFailed(
  { message, error }: { message?: string; error?: unknown },
  hasStarted?: boolean,
): StrettoError {
  return message
    ? workerFailed(FOR_SERVERS && hasStarted ? "threw" : "threw as it started", error ?? new Error(message))
    : workerFailed(FOR_SERVERS ? "script failed to load: check its URL, imports and headers" : "script failed to load");
}

/** The error for a link that has been closed, by either end or with its port. */
export function linkClosed(): StrettoError {
  return new StrettoError("CLOSED", `The link was closed.${advice("Await calls first, or make a new link.")}`);
}

/** Runs `before` whenever the method is called, and returns the function that stops. */
export function intercept<Name extends string>(
  target: { [Key in Name]?: (...args: never[]) => unknown },
  name: Name,
  before: () => void,
): () => void {
  const original = target[name];
  return patch(target, name, (...args) => {
    before();
    return original?.apply(target, args);
  });
}

/**
 * Reports each way that the endpoint itself tells of its peer's end. Returns the functions that stop watching.
 * A browser's worker outlives an uncaught error, so there one is fatal only until `started` gives true.
 */
export function watchEndpoint(endpoint: AnyEndpoint, started: () => boolean, onGone: OnGone): Array<() => void> {
  if (!endpoint.terminate) return [listen(endpoint, "close", () => onGone(linkClosed()))];
  if (FOR_SERVERS && endpoint.threadId === -1) soon(() => onGone(workerFailed("had already ended")));
  // In Deno and Bun, an error is only noted here, and reported at the exit that follows. Bun runs the worker's `exit`
  // listeners in between, and what they send should still be delivered.
  let failure: StrettoError | undefined;
  const exited = (code: number): void => onGone(failure ?? workerFailed(`exited with code ${code}`));
  if (endpoint.on) {
    const stopErrors = listen(endpoint, "error", (error: unknown) => {
      failure = workerFailed("threw", error);
      // Node's `exit` event waits for the worker's I/O, which may never end, so the failure is reported without it. But
      // `error` can overtake the worker's last messages, so the event loop first gets one whole turn to read those.
      if (FOR_SERVERS && !isDeno && !isBun) setImmediate(() => setImmediate(exited, 1));
    });
    // Both listeners stay until the worker exits, even if the link closes first. With no `error` listener, an error
    // that the worker throws while it ends would crash the process.
    const stopExit = listen(endpoint, "exit", (code: number) => {
      exited(code);
      stopErrors();
      stopExit();
    });
    return [];
  }
  // Browsers have no event for a terminated worker, so the call itself is watched.
  const restore = intercept(endpoint, "terminate", () => onGone(workerFailed("was terminated")));
  const stop = listen(endpoint, "error", (event: ErrorEvent) => {
    if (started() && !(FOR_SERVERS && threads)) return;
    event.preventDefault();
    failure = scriptFailed(event, FOR_SERVERS && started());
    if (!FOR_SERVERS || !endpoint.threadId) onGone(failure);
  });
  if (!FOR_SERVERS || !threads) return [stop, restore];
  // This is a web worker of Deno or Bun. As for Node's above, its listeners stay after the link has closed. Only Bun's
  // has a thread id and a `close` event.
  listen(endpoint, "close", (event: CloseEvent) => exited(event.code));
  return [restore];
}

/** Reports a death in a moment. What the peer posted before it died is still on its way, and should be heard first. */
export function goneSoon(onGone: OnGone): void {
  setTimeout(() => onGone(workerFailed("was terminated")), 50);
}

const lastWords: Set<OnGone> = /* @__PURE__ */ new Set();
let stopWatchingThread: Array<() => void> = [];

function watchThread(): Array<() => void> {
  const stops: Array<() => void> = [];
  const tell = (error: StrettoError): void => {
    for (const each of lastWords) each(error);
  };
  // In Deno, `isMainThread` is true in a web worker too.
  if (FOR_SERVERS && threads && (!threads.isMainThread || inWebWorker())) {
    let thrown: unknown;
    const onError = (error: unknown): void => {
      thrown = process.listenerCount("uncaughtException") ? undefined : error;
    };
    const onExit = (code: number): void => tell(workerFailed(thrown ? "threw" : `exited with code ${code}`, thrown));
    process.on("uncaughtExceptionMonitor", onError).on("exit", onExit);
    stops.push(() => process.off("uncaughtExceptionMonitor", onError).off("exit", onExit));
  }
  // Browsers have no event for a worker that calls `close()`, so the call itself is watched.
  if (threads ? inWebWorker() : !inPage()) {
    stops.push(intercept(globalThis, "close", () => tell(workerFailed("closed itself"))));
  }
  return stops;
}

/** Calls back as this thread ends, if it is a worker and the platform tells. Returns the function that stops. */
export function beforeThreadEnds(callback: OnGone): () => void {
  if (lastWords.size === 0) stopWatchingThread = watchThread();
  lastWords.add(callback);
  return () => {
    if (lastWords.delete(callback) && lastWords.size === 0) for (const stop of stopWatchingThread) stop();
  };
}

function locks(): LockManager | undefined {
  return threads ? undefined : globalThis.navigator?.locks;
}

/**
 * Takes a Web Lock, which the browser frees when this thread dies, and returns the function that frees it sooner.
 * Calls back with its name once it is held, or with nothing where there are no locks.
 */
export function holdLife(callback: (name?: string) => void): () => void {
  const name = `stretto ${Math.random()}`;
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const hold = (): Promise<void> => {
    callback(name);
    return released;
  };
  if (
    !locks()
      ?.request(name, hold)
      .catch(() => callback())
  )
    callback();
  return release;
}

/** How long a peer whose lock was free from the start has to show that it is alive (ms). */
const PROOF_PATIENCE = 30_000;

/**
 * Reports when the peer's lock comes free, and returns the function that stops watching.
 *
 * A lock that is free from the start has two explanations. Either the peer has just died, or it is of another origin or
 * storage partition, whose locks cannot be seen from here. A live peer goes on with the handshake. So the peer is
 * reported dead only if `hasGoneOn` still gives false after `PROOF_PATIENCE`.
 */
export function watchLife(name: string, hasGoneOn: () => boolean, onGone: OnGone): () => void {
  const watching = new AbortController();
  locks()
    ?.request(name, { ifAvailable: true }, (isFree) =>
      isFree
        ? after(PROOF_PATIENCE, () => hasGoneOn() || goneSoon(onGone))
        : locks()?.request(name, { signal: watching.signal }, () => goneSoon(onGone)),
    )
    .catch(() => {});
  return () => watching.abort();
}

import { onAbort } from "../core/abort.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { check, ofType } from "../core/options.ts";
import { perThread } from "../core/thread.ts";
import { ABORT, RELEASE, REVOKE } from "../protocol.ts";
import { CallbackContexts, type Senders } from "./callback-contexts.ts";
import { releasedError } from "./errors.ts";
import type { Callable } from "./methods.ts";
import type { Outgoing } from "./outgoing.ts";
import type { Status } from "./status.ts";
import { isStream, StreamSource } from "./stream-source.ts";
import type { Wire } from "./wire.ts";

/** Whether a value is an `AbortSignal`, of any realm. */
export function isSignal(value: object): value is AbortSignal {
  return value[Symbol.toStringTag as never] === "AbortSignal";
}

/** A function, stream or signal of this thread's that the peer can reach. */
interface Lent {
  readonly handle: number;
  readonly value: object;
  readonly stream: StreamSource | undefined;
  /** Stops the watch on a signal. */
  readonly stop: (() => void) | undefined;
  /** Deliveries that the peer has not released. Counting them means that one still in flight keeps the handle alive. */
  count: number;
  senders: Senders | undefined;
}

/** A stand-in for one of the peer's. */
interface Borrowed {
  readonly handle: number;
  /** A callback, or a signal. */
  readonly callback: WeakRef<object>;
  /** Aborts that signal. */
  readonly controller: AbortController | undefined;
  count: number;
}

/** For each function that a link has lent or made, how to release one delivery on each such link. */
const releasers = /* @__PURE__ */ perThread(
  "releasers.1",
  () => new WeakMap<object, Map<Lent | Borrowed, () => void>>(),
);

/**
 * Frees a callback early, without waiting for the garbage collector. Pass the callback that arrived, or the function
 * that was sent. Each call undoes one delivery, so other holders of the same callback are safe. Once all are undone,
 * calling it rejects with `CLOSED`.
 */
export function release(callback: (...args: never[]) => unknown): void {
  check("The callback to release", callback, ofType("function"));
  for (const releaseOne of releasers().get(callback)?.values() ?? []) releaseOne();
}

function onRelease(callback: object, entry: Lent | Borrowed, releaseOne: () => void): void {
  releasers().set(callback, (releasers().get(callback) ?? new Map()).set(entry, releaseOne));
}

/** The functions, streams and signals that each end of a link has lent to the other. */
export class Handles {
  /** The streams that are being read: this end's by their handle, the peer's by its negative. */
  readonly flowing: Set<number> = new Set();
  readonly contexts: CallbackContexts | undefined = FOR_SERVERS ? new CallbackContexts() : undefined;
  /** By handle, and by value. */
  readonly lent: Map<unknown, Lent> = new Map();
  readonly #status: Status;
  readonly #wire: Wire;
  readonly #outgoing: Outgoing;
  readonly #borrowed = new Map<number, Borrowed>();
  readonly #collector = new FinalizationRegistry((entry: Borrowed) => this.#giveBack(entry, entry.count));
  #lastHandle = 0;

  constructor(status: Status, wire: Wire, outgoing: Outgoing) {
    this.#status = status;
    this.#wire = wire;
    this.#outgoing = outgoing;
  }

  get count(): number {
    return this.lent.size / 2 + this.#borrowed.size;
  }

  /** Counts a delivery of a value in the frame being written, and returns its handle. */
  lend(value: object, wire: Wire): number {
    let entry = this.lent.get(value);
    if (!entry) {
      const handle = ++this.#lastHandle;
      const stream =
        typeof value !== "function" && isStream(value) ? new StreamSource(this.#status, this.#wire, value) : undefined;
      const stop = isSignal(value) ? onAbort(value, () => this.#wire.post(ABORT, handle, value.reason)) : undefined;
      entry = { handle, value, stream, stop, count: 0, senders: undefined };
      this.lent.set(value, entry).set(handle, entry);
      onRelease(value, entry, () => this.#wire.post(REVOKE, 0, handle));
    }
    const lent = entry;
    lent.count++;
    wire.undo.push(() => {
      if (--lent.count === 0) this.#forget(lent);
    });
    if (FOR_SERVERS) lent.senders = this.contexts?.sent(lent.senders, wire);
    return lent.handle;
  }

  /** What to run for the peer's call of a handle. */
  find(handle: number): Callable | undefined {
    const entry = this.lent.get(handle);
    if (entry?.stream) this.flowing.add(handle);
    return (entry?.stream?.pull ?? entry?.value) as Callable | undefined;
  }

  /** The peer has released deliveries. */
  released(handle: number, count: number): void {
    const entry = this.lent.get(handle);
    if (!entry) return;
    entry.count -= count;
    if (entry.count > 0) return;
    this.#forget(entry);
    entry.stream?.abandon();
  }

  /** Counts a delivery of one of the peer's handles, and returns its callback or signal. */
  borrow(handle: number, ofSignal: boolean): object {
    let entry = this.#borrowed.get(handle);
    let callback = entry?.callback.deref();
    if (!entry || !callback) {
      const controller = ofSignal ? new AbortController() : undefined;
      // The platform keeps a dependent signal alive for just as long as it has listeners.
      callback = controller
        ? AbortSignal.any([controller.signal])
        : (...args: unknown[]) =>
            created.count > 0 && !this.#status.endError ? this.#outgoing.callHandle(handle, args) : this.#refuse();
      // If an earlier callback was collected, the collector still gives back its deliveries.
      const created: Borrowed = { handle, callback: new WeakRef(callback), controller, count: 0 };
      entry = created;
      this.#track(callback, created);
    }
    entry.count++;
    return callback;
  }

  /** Releases one delivery of one of the peer's handles. */
  releaseOne(handle: number): void {
    const entry = this.#borrowed.get(handle);
    if (entry) this.#giveBack(entry, 1);
  }

  /** One of the peer's signals has aborted. */
  aborted(handle: number, reason: unknown): void {
    const entry = this.#borrowed.get(handle);
    entry?.controller?.abort(reason);
    if (entry) this.#giveBack(entry, entry.count);
  }

  /** Frees every handle, ends the streams that were being read, and aborts the signals that had arrived. */
  close(reason: unknown): void {
    for (const entry of this.lent.values()) {
      this.#forget(entry);
      entry.stream?.abandon(reason);
    }
    for (const entry of this.#borrowed.values()) entry.controller?.abort(reason);
    this.#borrowed.clear();
    this.flowing.clear();
    if (FOR_SERVERS) this.contexts?.carried.clear();
  }

  #refuse(): Promise<never> {
    const error = this.#status.endError;
    const refusal = Promise.reject(error ?? releasedError());
    // A handler that reports its progress cannot know that the link has ended, and seldom looks at the result.
    if (error) refusal.catch(() => {});
    return refusal;
  }

  #track(callback: object, entry: Borrowed): void {
    this.#borrowed.set(entry.handle, entry);
    this.#collector.register(callback, entry);
    onRelease(callback, entry, () => this.#giveBack(entry, 1));
  }

  #giveBack(entry: Borrowed, count: number): void {
    if (entry.count === 0) return;
    entry.count -= count;
    if (entry.count === 0 && this.#borrowed.get(entry.handle) === entry) {
      this.#borrowed.delete(entry.handle);
      this.flowing.delete(-entry.handle);
    }
    this.#wire.post(RELEASE, 0, [entry.handle, count]);
  }

  #forget(entry: Lent): void {
    const { handle, value } = entry;
    entry.stop?.();
    this.lent.delete(handle);
    this.lent.delete(value);
    this.flowing.delete(handle);
    releasers().get(value)?.delete(entry);
  }
}

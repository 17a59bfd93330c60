import { onAbort } from "../core/abort.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { DISPOSE } from "../core/platform.ts";
import {
  ABORT,
  OBJECT_REFERENCE,
  RELEASE,
  REVOKE,
  SIGNAL_REFERENCE,
  STREAM_REFERENCE,
  STUB_PREFIX,
} from "../protocol.ts";
import { CallbackContexts, type Senders } from "./callback-contexts.ts";
import { releasedError } from "./errors.ts";
import type { Outgoing } from "./outgoing.ts";
import { addReleaser, type Releasable, releasers } from "./release.ts";
import { type Callable, type LetGo, markRemote, originOf, remoteState } from "./remote-state.ts";
import type { Status } from "./status.ts";
import { StreamSource } from "./stream-source.ts";
import { createStubs } from "./stubs.ts";
import type { Wire } from "./wire.ts";

/** A function, stream, signal or remote object of this thread's that the peer can reach. */
interface Lent extends Releasable {
  readonly handle: number;
  readonly value: object;
  readonly stream: StreamSource | undefined;
  /**
   * For a signal, stops watching it. For a remote object, ends this link's hold on it. For a stream, ends its hold on
   * the remote objects of the call that returned it.
   */
  readonly letGo: LetGo | undefined;
  /**
   * How often the value has been sent, less the deliveries that the peer has released. The peer may release it while
   * another frame with it is on its way. The count then stays above 0, so the handle in that frame still works.
   */
  deliveries: number;
  senders?: Senders | undefined;
}

/** The record of a function, stream, signal or remote object that the peer has lent to this thread. */
interface Borrowed extends Releasable {
  readonly handle: number;
  /** The kind of reference that it came as. */
  readonly kind: number;
  /** A callback, a signal or a stub. */
  readonly callback: WeakRef<object>;
  /** Aborts that signal. */
  readonly controller: AbortController | undefined;
  /** The deliveries that this thread has not released. A pool adds one for each waiting call that carries the stub. */
  deliveries: number;
  /** How often it has arrived in all. When the entry is dropped, one `RELEASE` gives this count back to the peer. */
  received: number;
}

/** The functions, streams, signals and remote objects that each end of a link has lent to the other. */
export class Handles {
  /** The streams that are being read: this end's by their handle, the peer's by its negative. */
  readonly flowing: Set<number> = new Set();
  declare readonly contexts: CallbackContexts | undefined;
  /** By handle, and by value. */
  readonly lent: Map<unknown, Lent> = new Map();
  readonly borrowed: Map<number, Borrowed> = new Map();
  readonly #status: Status;
  readonly #wire: Wire;
  readonly #outgoing: Outgoing;
  readonly #exposed: object | undefined;
  readonly #collector = new FinalizationRegistry((entry: Borrowed) => this.#drop(entry));
  #lastHandle = 0;

  constructor(status: Status, wire: Wire, outgoing: Outgoing, exposed: object | undefined) {
    if (FOR_SERVERS) this.contexts = new CallbackContexts();
    this.#exposed = exposed;
    this.#status = status;
    this.#wire = wire;
    this.#outgoing = outgoing;
  }

  get size(): number {
    return this.lent.size / 2 + this.borrowed.size;
  }

  /** Counts a delivery of a value in the frame being written, and returns its handle. */
  lend(value: object, kind: number, wire: Wire): number {
    let entry = this.lent.get(value);
    if (!entry) {
      const handle = ++this.#lastHandle;
      const signal = value as AbortSignal;
      const stream = kind === STREAM_REFERENCE ? new StreamSource(this.#status, this.#wire, value) : undefined;
      const letGo =
        kind === SIGNAL_REFERENCE
          ? onAbort(signal, () => this.#wire.post(ABORT, handle, signal.reason))
          : remoteState().retain?.(value, this.#exposed);
      entry = { handle, value, stream, letGo, deliveries: 0 };
      this.lent.set(value, entry).set(handle, entry);
      addReleaser(value, entry, () => this.#wire.post(REVOKE, 0, handle));
    }
    const lent = entry;
    lent.deliveries++;
    wire.undo.push(() => {
      if (--lent.deliveries === 0) this.#forget(lent, false);
    });
    if (FOR_SERVERS) lent.senders = this.contexts?.sent(lent.senders, wire);
    return lent.handle;
  }

  /** If `value` is a stub that came over this link, the peer's handle for its object. Throws for any released stub. */
  findHome(value: object): number | undefined {
    const origin = originOf(value);
    const handle = origin?.getHandle();
    return origin?.link === this.#status.link ? handle : undefined;
  }

  /** What to run for the peer's call of a handle, or the remote object that it stands for. */
  findLent(handle: number): Callable | undefined {
    const entry = this.lent.get(handle);
    if (entry?.stream) this.flowing.add(handle);
    return (entry?.stream?.pull ?? entry?.value) as Callable | undefined;
  }

  /** The peer has released deliveries. */
  released(handle: number, count: number): void {
    const entry = this.lent.get(handle);
    if (!entry) return;
    entry.deliveries -= count;
    if (entry.deliveries <= 0) this.#forget(entry, entry.stream?.abandon());
  }

  /** Counts a delivery of one of the peer's handles, and returns its callback, signal or stub. */
  borrow(handle: number, kind: number): object {
    const entry = this.borrowed.get(handle);
    const known = entry?.callback.deref();
    // The handle's earlier stand-in may have been collected. It gets a new entry then, and `#collector` still releases
    // the deliveries of the old entry.
    if (!entry || !known) return this.#createStandIn(handle, kind);
    entry.deliveries++;
    entry.received++;
    return known;
  }

  /** Releases one delivery of one of the peer's handles. */
  releaseOne(handle: number): void {
    const entry = this.borrowed.get(handle);
    if (entry) this.#giveBack(entry);
  }

  /** One of the peer's signals has aborted. */
  abortSignal(handle: number, reason: unknown): void {
    const entry = this.borrowed.get(handle);
    if (entry) this.#drop(entry, reason);
  }

  /** Frees every handle, ends the streams that were being read, and aborts the signals that had arrived. */
  end(reason: unknown): void {
    for (const entry of this.lent.values()) this.#forget(entry, entry.stream?.abandon(reason));
    for (const entry of this.borrowed.values()) this.#drop(entry, reason);
    this.flowing.clear();
    if (FOR_SERVERS) this.contexts?.carried.clear();
  }

  #refuse(): Promise<never> {
    const error = this.#status.endError;
    const refusal = Promise.reject(error ?? releasedError());
    // A handler that calls a progress callback cannot know that the link has ended, and seldom awaits the result. So
    // this must not count as an unhandled rejection.
    if (error) refusal.catch(() => {});
    return refusal;
  }

  #createStandIn(handle: number, kind: number): object {
    const controller = kind === SIGNAL_REFERENCE ? new AbortController() : undefined;
    const releaseOne = (): void => this.#giveBack(entry);
    // `entry` holds the controller, so the controller's own signal could never be collected. A signal that
    // `AbortSignal.any` derives from it can be, and the platform keeps that one alive while it has listeners.
    const standIn: object = controller
      ? AbortSignal.any([controller.signal])
      : kind === OBJECT_REFERENCE
        ? {}
        : (...args: unknown[]) => (entry.isReleased ? this.#refuse() : this.#outgoing.callHandle(handle, args));
    const entry: Borrowed = {
      handle,
      kind,
      callback: new WeakRef(standIn),
      controller,
      deliveries: 1,
      received: 1,
      isReleased: false,
    };
    (standIn as Record<symbol, unknown>)[DISPOSE] = releaseOne;
    if (kind >= OBJECT_REFERENCE) {
      const invoke = (name: string, args: unknown[]): unknown => {
        args.push(handle);
        return entry.isReleased ? this.#refuse() : this.#outgoing.call(name, args);
      };
      const getHandle = (): number => {
        if (entry.isReleased) throw this.#status.endError ?? releasedError();
        return handle;
      };
      markRemote(createStubs(invoke, true, standIn, STUB_PREFIX), { link: this.#status.link, getHandle, invoke });
    }
    this.borrowed.set(handle, entry);
    this.#collector.register(standIn, entry);
    addReleaser(standIn, entry, releaseOne);
    return standIn;
  }

  #giveBack(entry: Borrowed): void {
    if (--entry.deliveries === 0) this.#drop(entry);
  }

  /**
   * Releases all deliveries of a borrowed value. A signal is aborted with `reason`, which the collector does not give.
   */
  #drop(entry: Borrowed, reason?: unknown): void {
    if (entry.isReleased) return;
    entry.controller?.abort(reason);
    entry.isReleased = true;
    if (!this.#status.endError) this.#wire.post(RELEASE, 0, [entry.handle, entry.received]);
    if (this.borrowed.get(entry.handle) === entry) {
      this.borrowed.delete(entry.handle);
      this.flowing.delete(-entry.handle);
    }
    for (const report of entry.onRelease ?? []) report();
  }

  #forget(entry: Lent, ending: Parameters<LetGo>[0]): void {
    const { handle, value } = entry;
    const disposal = entry.letGo?.(ending) ?? ending;
    if (disposal) this.#status.finishFirst(disposal);
    this.lent.delete(handle);
    this.lent.delete(value);
    this.flowing.delete(handle);
    releasers().get(value)?.delete(entry);
  }
}

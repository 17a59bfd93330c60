import { FOR_SERVERS } from "../core/build.ts";
import { advice, StrettoError } from "../core/errors.ts";
import { running } from "../core/job.ts";
import { expiryError, type JobOptions, type JobTerms, resolveJob, watchTerms } from "../core/job-options.ts";
import { now } from "../core/platform.ts";
import { after, clockLag } from "../core/timers.ts";
import {
  CALL,
  CALLBACK,
  CANCEL,
  ITEM,
  type JobHead,
  MAX_METHODS,
  PING,
  RETURN,
  type Target,
  UNSENDABLE,
} from "../protocol.ts";
import { peerBlockedOn } from "../transport/blocker.ts";
import { catchUp } from "../transport/catch-up.ts";
import type { Channel } from "../transport/channel.ts";
import { MAX_RING_BYTES } from "../transport/outbox.ts";
import type { Cancellations } from "./cancellations.ts";
import { deadlockError, targetName } from "./errors.ts";
import type { IncomingJob } from "./incoming-job.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

/** A call that has been sent and not answered. */
export interface Pending {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  readonly terms: JobTerms | undefined;
  readonly onItem: ((item: unknown) => void) | undefined;
  /** Stops its timers and its watch on a signal. */
  stop: (() => void) | undefined;
  /**
   * For the call of a callback, its promise. The app often ignores that, so `answered` marks some rejections handled.
   */
  optional: Promise<unknown> | undefined;
}

/** The most bytes that may wait for a peer that is not reading: 1 GiB. Only calls are refused, never answers. */
const MAX_QUEUED = 2 ** 30;

/**
 * The peer may be blocked on an async handler of this end's when this end calls it. That is a deadlock if the handler
 * awaits the call, which cannot be seen. So the call gets `DEADLOCK` if the peer is still blocked after this long (ms).
 */
const DEADLOCK_PATIENCE = 1000;

const ignore = (): void => {};

/** The calls that this end has made. */
export class Outgoing {
  /** How many items this end has asked its streams for. A closing pool watches it. */
  streamReads = 0;
  /** Calls that have not settled. */
  unsettled = 0;
  missedDeadlines = 0;
  readonly #status: Status;
  readonly #channel: Channel;
  readonly #wire: Wire;
  readonly #cancellations: Cancellations;
  readonly #expectPeer: () => void;
  readonly #running = running();
  readonly #methods = new Map<Target, number>();
  #round: Promise<void> | undefined;
  #nextRound: Promise<void> | undefined;
  /** By id. The slot of a call that was given up is empty, but not free until the peer has answered. */
  #slots: Array<Pending | undefined> = [undefined];
  #free: number[] = [];
  /** Whether a notification has been sent since the last ping, and whether that ping is unanswered. */
  #notified = false;
  #pinging = false;

  /** `expectPeer` is told of each call that is made before the peer has started. */
  constructor(status: Status, channel: Channel, wire: Wire, cancellations: Cancellations, expectPeer: () => void) {
    this.#status = status;
    this.#channel = channel;
    this.#wire = wire;
    this.#cancellations = cancellations;
    this.#expectPeer = expectPeer;
  }

  /** Sends a call's frame. Throws if it cannot be sent. */
  send(kind: number, id: number, target: Target, args: unknown[], terms: JobTerms | undefined): void {
    const { transport, outbox } = this.#channel;
    if (this.#status.endError) throw this.#status.endError;
    if (!transport) this.#expectPeer();
    // The rings together hold less than twice the largest ring. So below this many posted bytes the limit cannot have
    // been reached, and the exact count is skipped.
    if (outbox.postedBytes > MAX_QUEUED - 2 * MAX_RING_BYTES) this.#refuseIfFull();
    const code = this.#methods.get(target) ?? target;
    this.#wire.send(kind, id, terms ? jobHead(code, target, terms) : code, args);
    if (typeof code === "string" && this.#methods.size < MAX_METHODS) this.#methods.set(code, this.#methods.size);
  }

  /** Gives a call its id. The call is then sent, or else `answered` with the error. */
  addCall(call: Pending): number {
    const id = this.#free.pop() ?? this.#slots.length;
    this.#slots[id] = call;
    this.unsettled++;
    return id;
  }

  /**
   * Calls a method. A call with no job options, made outside any job, takes a short cut past `#callInFull`. The build
   * for browsers leaves the short cut out to save bytes, at the cost of two more function calls.
   */
  call(target: Target, args: unknown[], options?: JobOptions): Promise<unknown> {
    if (!FOR_SERVERS || options || this.#running.job || this.#status.blockingJob)
      return this.#callInFull(CALL, target, args, options);
    return new Promise((resolve, reject) => {
      const call = { resolve, reject, terms: undefined, onItem: undefined, stop: undefined, optional: undefined };
      const id = this.addCall(call);
      try {
        this.send(CALL, id, target, args, undefined);
      } catch (error) {
        // This frees the id without calling `answered`: the error may be a stack overflow, and a call would throw
        // again.
        if (this.#slots[id]) this.unsettled--;
        this.#slots[id] = undefined;
        this.#free.push(id);
        throw error;
      }
    });
  }

  /**
   * Calls a callback or a stream. The call does not inherit the running job's options: a handler often uses a callback
   * to report that it was aborted, and an inherited signal would reject that call.
   */
  callHandle(
    handle: number,
    args: unknown[],
    options?: JobOptions,
    onItem?: (item: unknown) => void,
  ): Promise<unknown> {
    const job = FOR_SERVERS ? (this.#running.job as IncomingJob | undefined) : undefined;
    args.push(FOR_SERVERS && job?.cancellations === this.#cancellations ? job.id : 0);
    return this.#callInFull(CALLBACK, -handle, args, options, onItem);
  }

  /** Calls a method, and wants no answer. */
  notify(name: string, args: unknown[]): void {
    this.#notified = true;
    this.send(CALL, 0, name, args, undefined);
  }

  /** Whether Node must stay alive: for an answer, or until a ping shows that the peer has had every notification. */
  keepsAlive(): boolean {
    if (this.#notified && !this.#pinging) {
      this.#notified = false;
      this.#pinging = true;
      this.#wire.post(PING, 0);
    }
    return this.#pinging || this.unsettled > 0;
  }

  /** Takes a frame about one of this end's calls. Any kind but `RETURN` and `ITEM` rejects it. */
  answered(kind: number, id: number, value: unknown): void {
    const call = this.#slots[id];
    if (id === 0) {
      this.#pinging = false;
      return;
    }
    if (kind === ITEM) {
      call?.onItem?.(value);
      return;
    }
    if (this.#cancellations.sent.size > 0) this.#cancellations.mark(id, false);
    if (call) {
      this.#settle(id, call);
      // The callback's result could not be sent, or the link has ended. A caller that only reports progress does not
      // await the promise, and an unhandled rejection could end its thread.
      if (kind === UNSENDABLE) call.optional?.catch(ignore);
      if (kind === RETURN) call.resolve(value);
      else call.reject(value);
    }
    // A burst of calls leaves both arrays long. Once every id is free again, they are replaced, to free the memory.
    if (this.#free.push(id) > 4096 && this.#free.length === this.#slots.length - 1) {
      this.#slots = [undefined];
      this.#free = [];
    }
  }

  /** The signal that a call was made with. */
  signalOf(id: number): AbortSignal | undefined {
    return this.#slots[id]?.terms?.signal;
  }

  /** Tells the peer that a call is aborted. Its answer still comes when it has stopped. */
  cancel(id: number, reason: unknown): void {
    if (id > 0) this.#cancellations.mark(id, true);
    this.#wire.post(CANCEL, id, reason);
  }

  /** Rejects a call now, and tells the peer. */
  abandon(id: number, reason: unknown): void {
    const call = this.#slots[id];
    if (!call) return;
    this.#settle(id, call);
    call.reject(reason);
    this.cancel(id, reason);
  }

  /**
   * Resolves once the answers that have already come have been delivered. A round of waiting that has begun may miss
   * the latest answers, so callers share the next round, which starts when that one ends.
   */
  catchUp(): Promise<void> {
    this.#nextRound ??= Promise.resolve(this.#round).then(() => {
      this.#nextRound = undefined;
      this.#round = catchUp(this.#channel);
      return this.#round;
    });
    return this.#nextRound;
  }

  /** Counts a miss, if a call that ends now is past its deadline. */
  countIfLate({ deadlineAt }: JobTerms): void {
    if (deadlineAt < Infinity && now() >= deadlineAt) this.missedDeadlines++;
  }

  /** Rejects every call. */
  end(error: StrettoError): void {
    // Rejecting a cancelled call would clear its bit in shared memory, and the peer, which may not have reached that
    // call yet, would start it. Emptying this set leaves the bits set. No id is used again, so that does no harm.
    this.#cancellations.sent.clear();
    this.#slots.forEach((call, id) => {
      if (call) this.answered(UNSENDABLE, id, error);
    });
  }

  #refuseIfFull(): void {
    this.#channel.peek();
    if (this.#channel.outbox.queuedBytes() <= MAX_QUEUED) return;
    throw new StrettoError("QUEUE_FULL", `1 GiB is waiting for the other end.${advice("Await calls first.")}`);
  }

  #settle(id: number, call: Pending): void {
    if (call.terms) this.countIfLate(call.terms);
    this.#slots[id] = undefined;
    this.unsettled--;
    call.stop?.();
  }

  #callInFull(
    kind: number,
    target: Target,
    args: unknown[],
    options: JobOptions | undefined,
    onItem?: (item: unknown) => void,
  ): Promise<unknown> {
    let call: Pending | undefined;
    const promise = new Promise((resolve, reject) => {
      const { job } = this.#running;
      const terms = resolveJob(options, kind === CALL ? job : undefined);
      const blocker = this.#status.blockingJob;
      const isBehindBlocker = !!blocker && blocker.id === peerBlockedOn(this.#channel);
      if (isBehindBlocker && blocker === job) throw deadlockError();

      call = { resolve, reject, terms, onItem, stop: undefined, optional: undefined };
      const id = this.addCall(call);
      try {
        this.send(kind, id, target, args, terms);
      } catch (error) {
        if (this.#slots[id]) this.unsettled--;
        this.#slots[id] = undefined;
        this.#free.push(id);
        if (terms) this.countIfLate(terms);
        throw error;
      }
      if (terms) this.#watch(id, call, terms, targetName(target));
      if (isBehindBlocker && !onItem) this.#watchForDeadlock(id, call, blocker.id);
    });
    if (call && kind === CALLBACK) call.optional = promise;
    return promise;
  }

  #watch(id: number, call: Pending, terms: JobTerms, name: string): void {
    const abandon = (reason: unknown): void => {
      if (this.#slots[id] === call) this.abandon(id, reason);
    };
    call.stop = watchTerms(terms, name, (reason, hasExpired) =>
      hasExpired ? this.catchUp().then(() => abandon(reason)) : abandon(reason),
    );
  }

  #watchForDeadlock(id: number, call: Pending, blockingId: number): void {
    const { stop } = call;
    const stopTimer = after(DEADLOCK_PATIENCE, () => {
      if (this.#slots[id] === call && peerBlockedOn(this.#channel) === blockingId) this.abandon(id, deadlockError());
    });
    call.stop = () => {
      stop?.();
      stopTimer();
    };
  }
}

/** The head of a call with job options. Throws if the call's signal has aborted, or its time is up already. */
function jobHead(code: Target, target: Target, terms: JobTerms): JobHead {
  const time = now();
  terms.signal?.throwIfAborted();
  if (time > terms.expiresAt) throw expiryError(terms, targetName(target));
  const lag = FOR_SERVERS && clockLag();
  // A test may have faked the app's clock. The peer knows only its offset from the real clock, so send real times.
  if (lag)
    return [code, time + lag, terms.deadlineAt + lag, terms.priority, terms.expiresAt + lag, terms.firm, terms.name];
  return [code, time, terms.deadlineAt, terms.priority, terms.expiresAt, terms.firm, terms.name];
}

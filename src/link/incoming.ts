import { FOR_SERVERS } from "../core/build.ts";
import { runInCopy } from "../core/context.ts";
import type { StrettoError } from "../core/errors.ts";
import { running } from "../core/job.ts";
import type { JobRunner } from "../core/runner.ts";
import { clockLag } from "../core/timers.ts";
import {
  CALL,
  CALLBACK,
  JOIN_POOL,
  type JobHead,
  MAX_METHODS,
  RETURN,
  STUB_PREFIX,
  type Target,
  THROW,
} from "../protocol.ts";
import { peerBlockedOn } from "../transport/blocker.ts";
import type { Channel } from "../transport/channel.ts";
import type { Cancellations } from "./cancellations.ts";
import { releasedError } from "./errors.ts";
import type { Handles } from "./handles.ts";
import { IncomingJob } from "./incoming-job.ts";
import { findMethod, listMethods, unknownMethod } from "./methods.ts";
import type { LinkOptions } from "./options.ts";
import { PooledCalls } from "./pooled-calls.ts";
import { type Callable, originOf, remoteState } from "./remote-state.ts";
import { schedule } from "./scheduling.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

/** What the peer's calls need of their link. */
export interface IncomingParts {
  readonly options: LinkOptions;
  readonly status: Status;
  readonly channel: Channel;
  readonly cancellations: Cancellations;
  readonly handles: Handles;
  readonly wire: Wire;
  /** The wire of replies to blocking calls. Call it only while the peer is blocked. */
  replyWire(): Wire;
}

/** The calls that the peer has made. */
export class Incoming {
  /** The jobs whose handlers have returned a promise that has not settled, and that nobody has cancelled. */
  readonly jobs: Map<number | IncomingJob, IncomingJob> = new Map();
  readonly #parts: IncomingParts;
  readonly #api: object;
  readonly #scheduler: JobRunner | undefined;
  readonly #thread = running();
  readonly #methods: string[] = [];
  readonly #pooled: PooledCalls;

  constructor(parts: IncomingParts) {
    this.#parts = parts;
    this.#api = parts.options.expose ?? {};
    this.#scheduler = parts.options.scheduler;
    this.#pooled = new PooledCalls(parts.channel, (job, args) => this.#start(job, args));
  }

  /**
   * Makes the job for a call. Call it for every call, even one that will not run: both ends number the method names in
   * the order of their first use, and a skipped name would put the numbers out of step.
   */
  accept(kind: number, id: number, head: Target | JobHead): IncomingJob {
    let target = typeof head === "object" ? head[0] : head;
    if (typeof target === "number") target = target < 0 ? target : this.#methods[target];
    else if (this.#methods.length < MAX_METHODS) this.#methods.push(target);
    const job = new IncomingJob(this.#parts.status.link, this.#parts.cancellations, kind, id, target);
    if (typeof head === "object") {
      let offset = this.#parts.channel.port.clockOffset(head[1]);
      if (FOR_SERVERS) offset -= clockLag();
      job.hasTerms = true;
      job.deadlineAt = head[2] + offset;
      job.priority = head[3];
      job.expiresAt = head[4] + offset;
      job.firm = head[5];
      job.name = head[6];
    }
    return job;
  }

  /**
   * Runs a call's handler. Call it in a fresh `AsyncLocalStorage` context, so that no store passes to another handler.
   */
  runHandlerOf(job: IncomingJob, args: unknown[]): void {
    const callId = job.kind === CALLBACK && (args.pop() as number);
    if (job.kind > CALLBACK) this.#pooled.add(job, args);
    else if (!FOR_SERVERS || callId === false) this.#start(job, args);
    else {
      const { contexts, lent } = this.#parts.handles;
      runInCopy(contexts?.find(lent.get(-job.target)?.senders, callId), this.#start, this, job, args);
    }
  }

  /** Sends a job's outcome to whoever waits for it. */
  answer(job: IncomingJob, kind: number, value: unknown): void {
    const { status, wire, channel } = this.#parts;
    const { id } = job;
    if (job.hasTerms && job.aborted) {
      // What a handler gives after it saw the abort may be half done, and must not pass for a result.
      kind = THROW;
      value = job.signal.reason;
    }
    job.id = 0;
    if (job === status.blockingJob) status.blockingJob = undefined;
    if (id === 0 && kind === THROW && value !== status.endError) {
      console.error(`Stretto: the notification "${job.target}" failed.`, value);
    }
    if (status.endError) return;
    const afterAnswer = job.onAnswer?.();
    job.expiresAt = Infinity;
    status.answering = job;
    if (id > 0) wire.answer(kind, id, value);
    else if (id < 0 && peerBlockedOn(channel) === id) this.#parts.replyWire().answer(kind, id, value);
    status.answering = undefined;
    afterAnswer?.();
  }

  /** The caller has given up on a call. The answer still follows when the handler ends, to free the id. */
  cancel(id: number, reason: unknown): void {
    this.#parts.cancellations.delivered(id);
    (this.jobs.get(id) ?? this.#pooled.findWaiting(id))?.abort(reason);
    this.jobs.delete(id);
  }

  /** Aborts every job, and tells a blocked caller why. */
  end(error: StrettoError): void {
    const blockedOn = peerBlockedOn(this.#parts.channel);
    this.#parts.cancellations.end();
    this.#pooled.end();
    if (blockedOn) this.#parts.replyWire().answer(THROW, blockedOn, error);
    for (const job of this.jobs.values()) job.abort(error);
    this.jobs.clear();
  }

  #start(job: IncomingJob, args: unknown[]): void {
    const { target } = job;
    const thread = this.#thread;
    const outer = thread.job;
    let kind = RETURN;
    let result: unknown;
    thread.job = job;
    try {
      if (job.id < 0) this.#parts.status.blockingJob = job;
      if (typeof target !== "string") result = this.#callNumbered(job, target, args);
      else {
        let receiver = this.#api;
        let method = findMethod(receiver, target);
        if (!method) [receiver, method] = this.#findRemote(job, target, args);
        if (this.#scheduler)
          result = schedule(this.#scheduler, job, target, () => this.#begin(job), method, receiver, args);
        else {
          this.#begin(job);
          result = method.apply(receiver, args);
        }
      }
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === "function") {
        this.#await(job, result);
        return;
      }
    } catch (error) {
      kind = THROW;
      result = error;
    } finally {
      thread.job = outer;
    }
    this.#end(job, kind, result);
  }

  #end(job: IncomingJob, kind: number, value: unknown): void {
    this.answer(job, kind, value);
    if (job.kind > CALLBACK) this.#pooled.ended();
  }

  /** The method at the end of a path, or that of a remote object whose stub was called, with its `this`. */
  #findRemote(job: IncomingJob, target: string, args: unknown[]): [receiver: object, method: Callable] {
    const object = target.startsWith(STUB_PREFIX) ? this.#findLent(job, args.pop() as number) : this.#api;
    const origin = originOf(object);
    // The object may itself be a stub that this thread got from a third one. Then the call is forwarded to that thread.
    const found = origin ? [object, () => origin.invoke(target, args)] : remoteState().findMethod?.(object, target);
    if (!found) throw unknownMethod(object, target, listMethods(object));
    return found as [object, Callable];
  }

  #callNumbered(job: IncomingJob, target: number, args: unknown[]): unknown {
    if (target === JOIN_POOL) {
      [this.#pooled.claims, this.#pooled.limit] = args as [Int32Array | undefined, number];
      return !!this.#scheduler;
    }
    this.#begin(job);
    return this.#findLent(job, -target)(...args);
  }

  /** What a handle of this end's stands for. A remote object is not disposed while the call uses it. */
  #findLent(job: IncomingJob, handle: number): Callable {
    const value = this.#parts.handles.findLent(handle);
    if (!value) throw releasedError();
    remoteState().holdFor?.(job, [value]);
    return value;
  }

  /** Throws if a call is not to start: it was aborted, or its pool has taken it back and ignores the answer. */
  #begin(job: IncomingJob): void {
    const { id, kind } = job;
    const isPooled = kind > CALLBACK;
    // A notification or a callback without job options runs even if the link is closing. Its sender may have sent it
    // and closed at once, and would never learn that it was dropped.
    if (job.hasTerms || isPooled || (kind === CALL && id !== 0 && this.#parts.cancellations.isCancelled(id)))
      job.throwIfAborted();
    if (isPooled && !this.#pooled.claim(id)) throw undefined;
  }

  #await(job: IncomingJob, promise: unknown): void {
    const key = job.id || job;
    const settle = (kind: number, value: unknown): void => {
      this.jobs.delete(key);
      this.#end(job, kind, value);
      if (!this.#parts.channel.isAwake) this.#parts.channel.rest();
    };
    this.jobs.set(key, job);
    const settled = Promise.resolve(promise).then(
      (value) => settle(RETURN, value),
      (error) => settle(THROW, error),
    );
    if (key === job) this.#parts.status.finishFirst(settled);
  }
}

import type { StrettoError } from "../core/errors.ts";
import type { JobTerms } from "../core/job-options.ts";
import type { Pending } from "../link/outgoing.ts";
import type { Session } from "../link/session.ts";
import { OBJECT_REFERENCE, OPEN, OPEN_IN_CROWD, POOLED_CALL, THROW, URGENT_CALL } from "../protocol.ts";
import type { TaskOf } from "./task.ts";
import type { TaskQueue } from "./task-queue.ts";

/** What a task needs of the seat that it is bound to. */
export interface Place {
  readonly queue: TaskQueue<Task>;
  readonly member: Member | undefined;
  readonly error: StrettoError | undefined;
}

export type Task = TaskOf<Place, Attempt>;

/** How many ids have a claim word. */
export const CLAIMS = 1024;

/**
 * A call that was taken back keeps its id until the worker has got round to refusing it. A worker that owes this many
 * such answers is sent nothing more, so that ids stay below `CLAIMS` however long it is busy.
 */
const MAX_OWED = 256;

/** A worker with more calls than this in hand gets further ones this many at a time, and does not spin for them. */
const BATCH = 64;

/** Hears how an attempt ended: by its answer, or with its link. One that was taken back is heard if it frees the worker. */
export type OnAnswer = (attempt: Attempt, returned: boolean, value: unknown) => void;

/** One sending of a task to a worker. */
export class Attempt implements Pending {
  readonly member: Member;
  /** Undefined once the task has been taken back. */
  task: Task | undefined;
  readonly terms: JobTerms | undefined;
  readonly sentAt: number;
  /** The ms that it is expected to take. */
  readonly estimate: number;
  id = 0;
  readonly onItem = undefined;
  readonly optional = undefined;
  stop: (() => void) | undefined = undefined;

  constructor(member: Member, task: Task, sentAt: number, estimate: number) {
    this.member = member;
    this.task = task;
    this.terms = task.terms;
    this.sentAt = sentAt;
    this.estimate = estimate;
  }

  resolve(value: unknown): void {
    if (this.task || this.member.repaid()) this.member.onAnswer(this, true, value);
  }

  reject(error: unknown): void {
    if (this.task || this.member.repaid()) this.member.onAnswer(this, false, error);
  }
}

/** One worker of a pool, and the calls that it has been sent. */
export class Member {
  readonly session: Session;
  readonly onAnswer: OnAnswer;
  /** In the order sent. The first is running or about to; most others wait their turn in the worker. */
  readonly attempts: Attempt[] = [];
  /** Undefined without shared memory, where nothing can be taken back. */
  claims: Int32Array | undefined = undefined;
  hasScheduler = false;
  /** When it could first take calls, or undefined while it starts. */
  readyAt: number | undefined = undefined;
  /** The sum of its attempts' estimates. */
  load = 0;
  /** When it last finished a call, or got one while idle. */
  changedAt = 0;
  /** When it last finished the first of its attempts. An urgent call that overtakes that one does not count. */
  freeAt = 0;
  /** Whether it has ever had a call that was not taken back. */
  used = false;
  #owed = 0;

  constructor(session: Session, onAnswer: OnAnswer) {
    this.session = session;
    this.onAnswer = onAnswer;
  }

  get isUp(): boolean {
    return this.readyAt !== undefined && !this.session.status.endError;
  }

  /** Whether this thread holds a stub of one of the worker's objects. */
  get hasStubs(): boolean {
    for (const { kind } of this.session.handles.borrowed.values()) if (kind >= OBJECT_REFERENCE) return true;
    return false;
  }

  /** Whether it may be sent a call. */
  get canTake(): boolean {
    return this.#owed < MAX_OWED && this.isUp;
  }

  /** Whether it has so much in hand that it can wait for more until that comes as a batch, which wakes it only once. */
  get isWellStocked(): boolean {
    const { length } = this.attempts;
    return length > BATCH && length % BATCH !== 0;
  }

  /** Counts the answer to a call that was taken back. Returns whether that lets the worker take calls again. */
  repaid(): boolean {
    return this.#owed-- === MAX_OWED && this.isUp;
  }

  /** Sends a task. If that fails, the attempt is answered with the error. */
  send(task: Task, time: number, estimate: number, urgent: boolean, coresAreTaken: boolean): void {
    const { outgoing, channel } = this.session;
    const attempt = new Attempt(this, task, time, estimate);
    if (this.attempts.push(attempt) === 1) this.changedAt = time;
    this.load += estimate;
    task.attempt = attempt;
    attempt.id = outgoing.addCall(attempt);
    channel.crowded = coresAreTaken || this.attempts.length > BATCH;
    // The ring's own store publishes this one.
    if (this.claims && attempt.id < CLAIMS) this.claims[attempt.id] = channel.crowded ? OPEN_IN_CROWD : OPEN;
    const kind = urgent ? URGENT_CALL : POOLED_CALL;
    const { name, args, terms, context } = task;
    try {
      if (context) context.runInAsyncScope(outgoing.send, outgoing, kind, attempt.id, name, args, terms);
      else outgoing.send(kind, attempt.id, name, args, terms);
    } catch (error) {
      outgoing.answered(THROW, attempt.id, error);
    }
  }

  /** Makes sure that an attempt never starts, if it has not, and forgets it. Returns whether that worked. */
  takeBack(attempt: Attempt): boolean {
    if (!this.claims || attempt.id >= CLAIMS || Atomics.exchange(this.claims, attempt.id, 0) === 0) return false;
    this.#owed++;
    this.forget(attempt);
    return true;
  }

  /** Tells the worker that an attempt is aborted. Its answer still comes when it has stopped. */
  cancel({ id }: Attempt, reason: unknown): void {
    this.session.outgoing.cancel(id, reason);
  }

  forget(attempt: Attempt): void {
    const { attempts } = this;
    if (attempts[0] === attempt) attempts.shift();
    else attempts.splice(attempts.lastIndexOf(attempt), 1);
    this.load = attempts.length > 0 ? this.load - attempt.estimate : 0;
    if (attempt.task) attempt.task.attempt = undefined;
    attempt.task = undefined;
  }
}

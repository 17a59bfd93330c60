import type { StrettoError } from "../core/errors.ts";
import type { JobTerms } from "../core/job-options.ts";
import { isBun, isDeno, threads } from "../core/platform.ts";
import { realNow } from "../core/timers.ts";
import type { Pending } from "../link/outgoing.ts";
import type { Session } from "../link/session.ts";
import {
  ITEM,
  JOIN_POOL,
  OBJECT_REFERENCE,
  OPEN,
  OPEN_IN_CROWD,
  PART,
  POOLED_CALL,
  RETURN,
  STREAM_REFERENCE,
  THROW,
  URGENT_CALL,
} from "../protocol.ts";
import { KillGuard } from "./kill-guard.ts";
import { LinkedList } from "./linked-list.ts";
import type { Settings } from "./settings.ts";
import type { TaskOf } from "./task.ts";
import type { TaskQueue } from "./task-queue.ts";

/** What a task needs of the slot that it is bound to. */
export interface BoundSlot {
  readonly queue: TaskQueue<Task>;
  readonly worker: PoolWorker | undefined;
  readonly error: StrettoError | undefined;
  readonly room: number;
}

export type Task = TaskOf<BoundSlot, Attempt>;

/** How many ids have a claim word. */
export const CLAIMS = 4096;

/** The most calls that one worker is sent at a time. */
export const MAX_SENT = 1024;

/**
 * A call that was taken back keeps its id until the worker reaches it, finds its claim word cleared, and answers
 * without running it: the worker "refuses" it. A worker with this many calls left to refuse is sent nothing more, so
 * that ids stay below `CLAIMS` however long it is busy.
 */
const MAX_UNREFUSED = 1024;

/** A worker with more calls than this in hand gets further ones this many at a time. */
const BATCH = 64;

/**
 * `keepsUp` checks a worker once in this many calls. So one that passes is at most about twice this many calls behind.
 */
const KEEP_UP_CALLS = 16;

/** What a worker tells its pool. */
export interface WorkerEvents {
  /** An attempt has ended: by its answer, or with its link. */
  attemptEnded(attempt: Attempt, returned: boolean, value: unknown): void;
  /**
   * The worker may be able to take a call or to retire, though no attempt has ended: a stream or a stub was released,
   * it has answered a probe, or it has refused enough of the calls that were taken back.
   */
  freed(worker: PoolWorker): void;
}

/** One sending of a task to a worker. */
export class Attempt implements Pending {
  declare readonly worker: PoolWorker;
  /** Undefined once the task has been taken back. */
  declare task: Task | undefined;
  declare readonly terms: JobTerms | undefined;
  /** When the worker was free for it, or `NOT_DUE` while it waits its turn there. */
  declare dueAt: number;
  /** The ms that it is expected to take. */
  declare readonly estimate: number;
  declare id: number;
  declare readonly onItem: undefined;
  declare readonly optional: undefined;
  declare stop: (() => void) | undefined;
  declare previous: Attempt | undefined;
  declare next: Attempt | undefined;

  constructor(worker: PoolWorker, task: Task, dueAt: number, estimate: number) {
    this.worker = worker;
    this.task = task;
    this.terms = task.terms;
    this.dueAt = dueAt;
    this.estimate = estimate;
    this.id = 0;
    this.stop = this.previous = this.next = undefined;
  }

  resolve(value: unknown): void {
    if (this.task) this.worker.events.attemptEnded(this, true, value);
    else this.worker.countRefusal();
  }

  reject(error: unknown): void {
    if (this.task) this.worker.events.attemptEnded(this, false, error);
    else this.worker.countRefusal();
  }
}

const NOT_DUE = Infinity;

/** One worker of a pool, and the work that it has. */
export class PoolWorker {
  readonly session: Session;
  readonly events: WorkerEvents;
  /**
   * In the order sent. The first `callsPerWorker` are running or about to; most others wait their turn in the worker.
   */
  readonly attempts: LinkedList<Attempt> = new LinkedList();
  /** Undefined without shared memory, where nothing can be taken back. */
  claims: Int32Array | undefined = undefined;
  hasScheduler = false;
  /** When it could first take calls, or undefined while it starts. */
  readyAt: number | undefined = undefined;
  /** The sum of its attempts' estimates. */
  load = 0;
  /** When it last finished a call or a stream, or got one while idle. */
  changedAt = 0;
  /** The ms for which it had work, up to `changedAt`. */
  busyTime = 0;
  /** Whether it has ever had a call that was not taken back. */
  used = false;
  /**
   * The streams that its calls have returned and that have not ended, and the stubs of its objects that this thread
   * holds.
   */
  streams = 0;
  stubs = 0;
  hasHadStubs = false;
  /** Its aborted calls that are still running, and for which it will be killed unless they stop. */
  overdueAborts = 0;
  /** Whether the pool has ended it, or is about to. */
  isDismissed = false;
  /** The calls that were taken back, and that it has yet to refuse. */
  unrefused = 0;
  readonly #callsPerWorker: number;
  /** Undefined without `killAfter`. */
  readonly #killGuard: KillGuard | undefined;
  /** How many more calls it gets before it retires. */
  #callsLeft: number;
  /**
   * The newest attempt when `keepsUp` last checked. The worker keeps up if it has started that one by the next check.
   */
  #lookedAt: Attempt | undefined = undefined;
  #sentSinceLook = 0;
  #answersWithoutClock = 0;
  /** The first attempt that waits its turn, and how many do. */
  #nextDue: Attempt | undefined = undefined;
  #notDue = 0;
  /** Whether it has had an urgent call since it was last idle. */
  #hadUrgent = false;

  constructor(session: Session, events: WorkerEvents, { callsPerWorker, retireAfter, killAfter }: Settings) {
    this.session = session;
    this.events = events;
    this.#callsPerWorker = callsPerWorker;
    this.#callsLeft = retireAfter;
    if (killAfter < Infinity) this.#killGuard = new KillGuard(this.#probe.bind(this), () => events.freed(this));
    this.#watchArrivals();
  }

  get isUp(): boolean {
    return this.readyAt !== undefined && !this.session.status.endError;
  }

  get isBusy(): boolean {
    return this.attempts.length + this.streams > 0;
  }

  /** Whether it has had all the calls that `retireAfter` allows. One whose objects are in use goes on. */
  get isSpent(): boolean {
    return this.#callsLeft <= 0 && this.stubs === 0;
  }

  /** Whether it may be sent a call. */
  get canTake(): boolean {
    return this.unrefused < MAX_UNREFUSED && this.overdueAborts === 0 && !this.isSpent && this.isUp;
  }

  /**
   * Whether to put off sending it more after an answer. A worker with over `BATCH` calls waiting is refilled only once
   * in `BATCH` answers, so that it is woken once for the whole batch.
   */
  get canWaitForBatch(): boolean {
    const ahead = this.attempts.length - this.#callsPerWorker + 1;
    return ahead > BATCH && ahead % BATCH !== 0;
  }

  /** Tells the worker how to take the pool's calls. Resolves to whether it has a scheduler. It may be told again. */
  join(): Promise<boolean> {
    return this.session.outgoing.call(JOIN_POOL, [this.claims, this.#callsPerWorker]) as Promise<boolean>;
  }

  /**
   * Whether a task may be sent now to run beside the worker's other calls. With `killAfter`, one of those may get the
   * worker killed before the task starts. So the task must be one that can be taken back, or pass the `KillGuard`.
   */
  isSafeFor(task: Task): boolean {
    const guard = this.#killGuard;
    return !guard || this.attempts.length === 0 || (!!this.claims && task.reusable) || guard.admits();
  }

  /**
   * Whether it starts its calls about as fast as they are sent. It reads a claim word only once in `KEEP_UP_CALLS`
   * calls, since reading memory that the worker is writing slows both threads.
   */
  keepsUp(): boolean {
    const { claims, attempts } = this;
    if (!claims) return false;
    if (++this.#sentSinceLook < KEEP_UP_CALLS) return true;
    if (this.#lookedAt?.task && claims[this.#lookedAt.id] !== 0) return false;
    this.#lookedAt = attempts.last;
    this.#sentSinceLook = 0;
    return true;
  }

  /** Whether no more than `count` of its calls have yet to start. It needs shared memory to tell. */
  hasStartedAllBut(count: number): boolean {
    let attempt = this.attempts.last;
    for (let i = 0; i < count && attempt; i++) attempt = attempt.previous;
    return !attempt || this.claims?.[attempt.id] === 0;
  }

  /**
   * The time of the answer that is being read. When many answers are waiting, reading the clock for each would take a
   * twentieth of the time, and would show only how fast this thread reads them. So eight then share one reading.
   */
  timeOfAnswer(): number {
    const time = this.#answersWithoutClock > 0 ? this.changedAt : realNow();
    const hasBacklog =
      this.#answersWithoutClock > 0 || (this.attempts.length > BATCH && this.session.channel.inbox.backlog() >= 8);
    if (hasBacklog) this.#answersWithoutClock = (this.#answersWithoutClock + 1) % 8;
    return time;
  }

  /** Counts the answer to a call that was taken back. */
  countRefusal(): void {
    if (this.unrefused-- === MAX_UNREFUSED && this.isUp) this.events.freed(this);
  }

  /**
   * Adds the time since `changedAt` to `busyTime`, if it had work. Call it before anything that may change `isBusy`.
   */
  countTime(time: number): void {
    if (time <= this.changedAt) return;
    if (this.isBusy) this.busyTime += time - this.changedAt;
    this.changedAt = time;
  }

  /** Sends a task. `crowded` keeps both ends from spinning. If that fails, the attempt is answered with the error. */
  send(task: Task, time: number, estimate: number, urgent: boolean, crowded: boolean): void {
    const { outgoing, channel } = this.session;
    const { attempts, claims } = this;
    const attempt = new Attempt(
      this,
      task,
      urgent || attempts.length < this.#callsPerWorker ? time : NOT_DUE,
      estimate,
    );
    if (attempts.length === 0) this.countTime(time);
    this.#hadUrgent = urgent || (this.#hadUrgent && attempts.length > 0);
    attempts.push(attempt);
    if (attempt.dueAt === NOT_DUE && this.#notDue++ === 0) this.#nextDue = attempt;
    const id = outgoing.addCall(attempt);
    this.#killGuard?.noteCall();
    this.load += estimate;
    this.#callsLeft--;
    task.attempt = attempt;
    attempt.id = id;
    channel.crowded = crowded;
    // A plain store is enough: the worker reads the word only after the frame, which is published by an atomic store.
    if (claims && id < CLAIMS) claims[id] = crowded ? OPEN_IN_CROWD : OPEN;
    const kind = urgent ? URGENT_CALL : POOLED_CALL;
    const { name, args, terms, context } = task;
    try {
      if (context) context.runInAsyncScope(outgoing.send, outgoing, kind, id, name, args, terms);
      else outgoing.send(kind, id, name, args, terms);
    } catch (error) {
      this.#callsLeft++;
      outgoing.answered(THROW, id, error);
    }
  }

  /** Makes sure that an attempt never starts, if it has not, and forgets it. Returns whether that worked. */
  takeBack(attempt: Attempt): boolean {
    if (!this.claims || attempt.id >= CLAIMS || Atomics.exchange(this.claims, attempt.id, 0) === 0) return false;
    this.unrefused++;
    this.#callsLeft++;
    const time = realNow();
    if (this.attempts.length === 1) this.countTime(time);
    this.forget(attempt, time);
    return true;
  }

  /**
   * The attempts that a dead worker cannot have started, where there are no claim words to show it. Call it before any
   * attempt is forgotten. A worker starts a waiting call only after it has answered an earlier one, and Node delivers
   * all that a thread has posted before it reports its end. So only the first `callsPerWorker` unanswered calls can
   * have started. The result is empty where that does not hold: on other platforms, which may drop the last answers,
   * after an urgent call, which does not wait, and if the pool ended the worker.
   */
  findUnstarted(): Attempt[] {
    const isCertain = !!threads && !isDeno && !isBun && !this.claims && !this.isDismissed && !this.#hadUrgent;
    const isDeath = this.session.status.endError?.code === "WORKER_FAILED";
    return isCertain && isDeath ? this.attempts.toArray().slice(this.#callsPerWorker) : [];
  }

  /** Tells the worker that an attempt is aborted. Its answer still comes when it has stopped. */
  cancel({ id }: Attempt, reason: unknown): void {
    this.session.outgoing.cancel(id, reason);
  }

  forget(attempt: Attempt, time: number): void {
    const { attempts } = this;
    if (attempt.dueAt === NOT_DUE) this.#endWait(attempt, time);
    attempts.remove(attempt);
    this.load = attempts.length > 0 ? this.load - attempt.estimate : 0;
    if (this.#nextDue && attempts.length - this.#notDue < this.#callsPerWorker) this.#endWait(this.#nextDue, time);
    if (attempt.task) attempt.task.attempt = undefined;
    attempt.task = undefined;
  }

  /** Resolves when the worker has started the calls that it was sent, and is not stuck in one. */
  async #probe(): Promise<void> {
    // The pool may have been called inside a job. Without this wait the probe would inherit that job's signal.
    await undefined;
    // A worker with a scheduler may answer the first probe before it has started its calls, so it gets a second.
    if (await this.join()) await this.join();
  }

  #endWait(attempt: Attempt, time: number): void {
    attempt.dueAt = time;
    this.#notDue--;
    while (this.#nextDue && this.#nextDue.dueAt !== NOT_DUE) this.#nextDue = this.#nextDue.next;
  }

  /** Counts each stream and stub from its arrival until its release. */
  #watchArrivals(): void {
    const { handles } = this.session;
    const borrow = handles.borrow.bind(handles);
    handles.borrow = (handle, kind) => {
      const known = handles.borrowed.get(handle);
      const standIn = borrow(handle, kind);
      const entry = handles.borrowed.get(handle);
      const isStream = kind === STREAM_REFERENCE && this.#isReadingWork();
      if (entry && entry !== known && (isStream || kind >= OBJECT_REFERENCE)) {
        this.#count(isStream, 1);
        entry.onRelease = [() => this.#count(isStream, -1)];
      }
      return standIn;
    };
  }

  #count(isStream: boolean, change: number): void {
    if (isStream) this.countTime(realNow());
    if (isStream) this.streams += change;
    else this.stubs += change;
    this.hasHadStubs ||= !isStream;
    if (change < 0 && this.isUp) this.events.freed(this);
  }

  /**
   * Whether the frame being read is a result that the pool's user waits for. Only a stream in such a frame makes the
   * worker busy. One that `setup` has opened does not.
   */
  #isReadingWork(): boolean {
    const { kind, id } = this.session.channel.inbox;
    // A part of a large frame has that frame's kind for its id.
    if ((kind === PART ? id : kind) === ITEM) return this.streams > 0;
    if (kind === PART) return id === RETURN && this.attempts.length + this.stubs > 0;
    const attempt = this.attempts.toArray().find((each) => each.id === id);
    return kind === RETURN && (attempt ? !attempt.task?.settled : this.stubs > 0);
  }
}

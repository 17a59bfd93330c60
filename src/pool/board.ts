import { captureContext } from "../core/context.ts";
import { StrettoError } from "../core/errors.ts";
import { type JobTerms, watchTerms } from "../core/job-options.ts";
import { after, now } from "../core/platform.ts";
import { DEFAULT_MAX_MESSAGE_BYTES } from "../link/options.ts";
import { remoteState } from "../link/remote-state.ts";
import { workerFailed } from "../transport/liveness.ts";
import { Accounts } from "./accounts.ts";
import { Capacity } from "./capacity.ts";
import { Crew } from "./crew.ts";
import { Dispatcher } from "./dispatcher.ts";
import { AHEAD } from "./estimates.ts";
import type { Attempt, Task } from "./member.ts";
import { holdRemoteArguments } from "./remote-arguments.ts";
import { countBusy, type Owner, type Seat } from "./seat.ts";
import { Snapshots, secureSimple } from "./snapshot.ts";
import { TaskOf } from "./task.ts";
import type { PoolOptions } from "./types.ts";

/** A pool's options, with their defaults. */
export interface Settings extends Pick<Owner, "spawn" | "linkOptions" | "setup"> {
  readonly cores: number;
  readonly size: number;
  readonly minSize: number;
  readonly idleTimeout: number;
  readonly strategy: PoolOptions["strategy"];
  readonly maxQueue: number;
  readonly killAfter: number;
}

/** Where a call must run: on its key's seat, or on a given one. */
export type Placement = string | number | Seat | undefined;

function hash(key: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < key.length; i++) value = Math.imul(value ^ key.charCodeAt(i), 0x01000193);
  return (value ^ (value >>> 15)) >>> 0;
}

/** The life of a pool's tasks: how each is admitted, aborted, tried again and settled, exactly once. */
export class Board {
  readonly settings: Settings;
  readonly accounts: Accounts = new Accounts();
  readonly capacity: Capacity = new Capacity(() => this.hasRoom());
  readonly crew: Crew;
  readonly snapshots: Snapshots;
  /** Why new calls are refused. */
  refusal: StrettoError | undefined;
  readonly #dispatcher: Dispatcher;
  /** The latest task of each key that has any. */
  readonly #lastOfKey = new Map<string | number, Task>();
  /** Tasks that have not settled, and aborted ones that are still running. */
  #unsettled = 0;
  #lingering = 0;
  /** Whether any task has had terms. Until then, none can be more urgent than another. */
  #ranked = false;
  #order = 0;
  #onDrained: (() => void) | undefined;

  constructor(settings: Settings) {
    const { classes, maxMessageBytes = DEFAULT_MAX_MESSAGE_BYTES } = settings.linkOptions;
    this.settings = settings;
    this.snapshots = new Snapshots(classes, maxMessageBytes);
    const owner = { ...settings, onAnswer: this.#answered, changed: (seat: Seat) => this.#seatChanged(seat) };
    this.crew = new Crew(owner, this.accounts, settings.size, settings.minSize, settings.idleTimeout);
    this.#dispatcher = new Dispatcher(this.crew.seats, settings.strategy, settings.cores);
  }

  /** How many calls wait for a worker, here or in one. */
  readonly queued = (): number => Math.max(this.#unsettled + this.#lingering - this.#busy(), 0);

  /** Takes a call, or throws why not. */
  submit(
    name: string,
    args: unknown[],
    terms: JobTerms | undefined,
    placement: Placement,
    resolve: (value: unknown) => void,
    reject: (error: unknown) => void,
  ): Task {
    this.#refuseIfUnwanted(terms);
    const time = now();
    const task: Task = new TaskOf(name, args, terms, this.#order++, time, resolve, reject);
    if (placement !== undefined) this.#place(task, placement);
    if (typeof placement !== "object" && this.settings.maxQueue < Infinity) this.#admit(task);
    if (!secureSimple(args)) {
      // A call that an idle worker takes at once is read by its link, and needs no copy.
      // A stub in it would have to go to its own worker, which only the copying finds out.
      task.borrowed = !task.seat && !this.#hasStubs() && this.#dispatcher.hasIdleWorker();
      if (!task.borrowed) this.#copyArguments(task);
    }

    const mustWait = !terms && !this.#ranked && !task.seat && this.#dispatcher.isBackedUp();
    this.#unsettled++;
    if (!this.#follow(task)) this.#dispatcher.add(task);
    if (terms) this.#watch(task, terms);
    if (this.#ranked) this.#dispatcher.makeWayFor(task);
    if (!mustWait) this.#dispatcher.run(time, this.queued);
    return task;
  }

  /** Rejects a task now. If it has started, its worker is told, and is replaced if it takes too long to stop. */
  abort(task: Task, reason: unknown): void {
    if (task.attempt && !task.settled) this.#abortBehind(task.attempt);
    if (task.settled) return;
    const { attempt } = task;
    const time = now();
    this.#settle(task, false, reason, time);
    if (attempt && !attempt.member.takeBack(attempt)) {
      const { member } = attempt;
      const kill = (): void =>
        member.session.shutdown.finish(workerFailed("was killed, because an aborted call did not stop"));
      this.#lingering++;
      member.cancel(attempt, reason);
      attempt.stop = after(this.settings.killAfter, kill);
    } else {
      (task.seat ?? this.#dispatcher).queue.remove(task);
      this.#passKeyOn(task);
    }
    this.#moveOn(time);
  }

  /** Resolves when every task has settled. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#unsettled === 0) resolve();
    });
  }

  /** Rejects every task that no worker has, for one seat or for all. */
  rejectWaiting(error: StrettoError, only?: Seat): void {
    for (const { queue } of only ? [only] : [this.#dispatcher, ...this.crew.seats]) {
      for (let task = queue.peek(); task; task = queue.peek()) {
        queue.remove(task);
        this.#settle(task, false, error, now());
        this.#passKeyOn(task);
      }
    }
    if (this.#unsettled === 0) this.#onDrained?.();
  }

  /** Whether any call would be admitted now. */
  hasRoom(): boolean {
    const queued = this.queued();
    return queued < this.settings.maxQueue || (queued === 0 && this.#busy() < this.settings.size);
  }

  #refuseIfUnwanted(terms: JobTerms | undefined): void {
    if (this.refusal) throw this.refusal;
    terms?.signal?.throwIfAborted();
  }

  #copyArguments(task: Task): void {
    const { args, reusable, hasReferences, remotes } = this.snapshots.take(task.args);
    task.args = args;
    task.reusable = reusable;
    if (hasReferences) task.context = captureContext();
    // A getter may have closed the pool, or aborted the call.
    this.#refuseIfUnwanted(task.terms);
    if (remotes.length > 0) holdRemoteArguments(task, remotes, this.crew.seats);
  }

  /** A worker that hears of an abort goes on to its next call, so those that the same signal aborts are taken back first. */
  #abortBehind(attempt: Attempt): void {
    const { attempts } = attempt.member;
    for (const { task, terms } of attempts.slice(attempts.indexOf(attempt) + 1).reverse()) {
      if (task && terms?.signal?.aborted) this.abort(task, terms.signal.reason);
    }
  }

  #hasStubs(): boolean {
    return !!remoteState().remotes && this.crew.seats.some(({ member }) => member?.hasStubs);
  }

  #busy(): number {
    return countBusy(this.crew.seats);
  }

  /** A call that a free seat can take does not wait, even if that seat's worker has yet to start. */
  #admit({ seat, key }: Task): void {
    const { maxQueue, size } = this.settings;
    const seatIsFree = !seat?.member?.attempts.length && !seat?.queue.peek() && !this.#lastOfKey.has(key as string);
    const free = seat ? Math.max(Number(seatIsFree), this.crew.starting) : size - this.#busy();
    if (this.queued() < maxQueue + free) return;
    throw new StrettoError(
      "QUEUE_FULL",
      `The queue is at its limit of ${maxQueue} calls. Await pool.capacity() first, or raise maxQueue.`,
    );
  }

  #place(task: Task, placement: string | number | Seat): void {
    const { seats } = this.crew;
    if (typeof placement === "object") task.seat = placement;
    else {
      task.key = placement;
      task.seat =
        seats[(Number.isInteger(placement) ? Math.abs(placement as number) : hash(String(placement))) % seats.length];
    }
    if (task.seat.error) throw task.seat.error;
  }

  /** Puts a task behind the last one with its key. Returns false if there is none. */
  #follow(task: Task): boolean {
    if (task.key === undefined) return false;
    const last = this.#lastOfKey.get(task.key);
    this.#lastOfKey.set(task.key, task);
    if (last) last.follower = task;
    task.hasKey = !last;
    return !!last;
  }

  /** A task has stopped for good, so the next with its key may go. */
  #passKeyOn(task: Task): void {
    if (!task.hasKey) return;
    let next = task.follower;
    while (next?.settled) next = next.follower;
    task.hasKey = false;
    task.follower = undefined;
    if (next) {
      next.hasKey = true;
      this.#dispatcher.add(next);
    } else this.#lastOfKey.delete(task.key as string | number);
  }

  #watch(task: Task, terms: JobTerms): void {
    this.#ranked = true;
    task.stop = watchTerms(terms, task.name, (reason, hasExpired) => {
      const session = hasExpired ? task.attempt?.member.session : undefined;
      if (session) session.outgoing.catchUp().then(() => this.abort(task, reason));
      else this.abort(task, reason);
    });
  }

  #settle(task: Task, returned: boolean, value: unknown, time: number): void {
    task.settled = true;
    task.args = [];
    this.#unsettled--;
    task.context = undefined;
    task.stop?.();
    task.letGo?.();
    this.accounts.settled(task, returned, time);
    if (returned) task.resolve(value);
    else task.reject(value);
  }

  readonly #answered = (attempt: Attempt, returned: boolean, value: unknown): void => {
    const { member, task } = attempt;
    const time = now();
    if (!task) {
      this.#moveOn(time);
      return;
    }
    const died = member.session.status.endError;
    const startedAt = Math.max(attempt.sentAt, member.freeAt);
    if (attempt === member.attempts[0]) member.freeAt = time;
    this.accounts.worked(member, time);
    if (died && !task.settled && task.reusable && !this.crew.error && member.takeBack(attempt))
      this.#dispatcher.add(task);
    else {
      member.used = true;
      member.forget(attempt);
      if (task.settled) this.#lingering--;
      else if (died) this.#settle(task, false, this.#deathError(died), time);
      else {
        this.accounts.ran(startedAt - task.submittedAt, time - startedAt);
        // A quick failure may never have reached the handler, and must not make a long method pass for short.
        if (returned || time - startedAt >= AHEAD) this.#dispatcher.estimates.add(task.name, time - startedAt);
        this.#settle(task, returned, value, time);
      }
      this.#passKeyOn(task);
    }
    // A dead worker's seat moves on when all its calls have been heard of, which keeps their order.
    if (!died) this.#moveOn(time, this.#ranked || !member.isWellStocked);
    else if (member.attempts.length === 0) this.crew.lost(member, died);
  };

  #deathError(error: StrettoError): StrettoError {
    return error.code === "WORKER_FAILED" || error === this.refusal ? error : workerFailed("ended its link", error);
  }

  #seatChanged(seat: Seat): void {
    const { error } = this.crew;
    if (error) {
      this.refusal ??= error;
      this.capacity.fail(this.refusal);
      this.rejectWaiting(error);
    } else if (seat.error) this.rejectWaiting(seat.error, seat);
    this.#moveOn(now());
  }

  #moveOn(time: number, dispatch = true): void {
    if (dispatch) this.#dispatcher.run(time, this.queued);
    this.capacity.check();
    if (this.#unsettled === 0) this.#onDrained?.();
  }
}

import { captureContext } from "../core/context.ts";
import { StrettoError } from "../core/errors.ts";
import { type JobTerms, watchTerms } from "../core/job-options.ts";
import { now } from "../core/platform.ts";
import { after, realNow } from "../core/timers.ts";
import { DEFAULT_MAX_MESSAGE_BYTES } from "../link/options.ts";
import { workerFailed } from "../transport/liveness.ts";
import { Capacity } from "./capacity.ts";
import { Dispatcher } from "./dispatcher.ts";
import { AHEAD } from "./estimates.ts";
import { type Key, KeyOrder, slotIndexOf } from "./keys.ts";
import type { Attempt, PoolWorker, Task } from "./pool-worker.ts";
import { holdRemoteArguments } from "./remote-arguments.ts";
import type { Settings } from "./settings.ts";
import { copySmall, secureSimple } from "./small-copy.ts";
import { Snapshots } from "./snapshot.ts";
import { Statistics } from "./statistics.ts";
import { TaskOf } from "./task.ts";
import { WorkerSet } from "./worker-set.ts";
import { asDeath, type WorkerSlot } from "./worker-slot.ts";

/** Where a call must run: in its key's slot, or in a given one. */
export type Placement = Key | WorkerSlot | undefined;

const NO_ARGUMENTS: unknown[] = [];

/** The life of a pool's tasks: how each is admitted, aborted, tried again and settled, exactly once. */
export class TaskTracker {
  readonly settings: Settings;
  readonly statistics: Statistics = new Statistics();
  readonly capacity: Capacity = new Capacity(() => this.hasRoom());
  readonly workers: WorkerSet;
  /** Why new calls are refused: the pool has closed, or every slot is down. */
  refusal: StrettoError | undefined;
  readonly #snapshots: Snapshots;
  readonly #dispatcher: Dispatcher;
  readonly #keys = new KeyOrder();
  #unsettled = 0;
  #abortedButRunning = 0;
  /** Whether any task has had terms. Until then, none can be more urgent than another. */
  #hasSeenTerms = false;
  #order = 0;
  #isClosed = false;
  #onDrained: (() => void) | undefined;
  /** The attempts of a dead worker that are known not to have started. */
  readonly #unstarted = new Map<PoolWorker, Set<Attempt>>();

  constructor(settings: Settings) {
    const { classes, maxMessageBytes = DEFAULT_MAX_MESSAGE_BYTES } = settings.linkOptions;
    const events = {
      attemptEnded: this.#attemptEnded.bind(this),
      freed: (worker: PoolWorker) => this.#moveOn(realNow(), worker),
      slotChanged: this.#slotChanged.bind(this),
    };
    this.settings = settings;
    this.#snapshots = new Snapshots(classes, maxMessageBytes);
    this.workers = new WorkerSet(settings, events, this.statistics);
    this.#dispatcher = new Dispatcher(this.workers.slots, settings, () => this.countQueued());
  }

  /** How many calls wait for a worker, here or in one. */
  countQueued(): number {
    return Math.max(this.#unsettled + this.#abortedButRunning - this.workers.countRunning(), 0);
  }

  /** Takes a call, or throws why not. */
  submit(
    name: string,
    args: unknown[],
    terms: JobTerms | undefined,
    placement: Placement,
    resolve: (value: unknown) => void,
    reject: (error: unknown) => void,
  ): Task {
    if (this.refusal || terms) this.#refuseIfUnwanted(terms);
    const time = realNow();
    const task: Task = new TaskOf(name, args, terms, this.#order++, time, resolve, reject);
    if (placement !== undefined) this.#place(task, placement);
    if (this.settings.maxQueue < Infinity && typeof placement !== "object") this.#admit(task);
    if (!secureSimple(args)) this.#secureArguments(task);
    this.#dispatcher.arrivals.noteCall(time, this.#unsettled > 0);
    this.#unsettled++;
    if (!terms && !task.slot && !this.#hasSeenTerms) this.#dispatcher.offer(task, time);
    else {
      if (task.key === undefined || this.#keys.enter(task)) this.#dispatcher.add(task);
      if (terms) this.#watch(task, terms);
      if (this.#hasSeenTerms) this.#dispatcher.makeWayFor(task);
      this.#dispatcher.run(time);
    }
    // Starting a worker runs the app's `spawn`, which may have closed the pool by force before this task was queued.
    if (this.refusal && this.workers.error) this.rejectWaiting(this.refusal);
    return task;
  }

  /** Rejects a task now. If it has started, its worker is told, and is replaced if it takes too long to stop. */
  abort(task: Task, reason: unknown): void {
    if (task.attempt && !task.settled) this.#abortBehind(task.attempt);
    if (task.settled) return;
    const { attempt } = task;
    const time = realNow();
    this.#settle(task, false, reason);
    if (attempt && !attempt.worker.takeBack(attempt)) {
      this.#abortedButRunning++;
      attempt.worker.cancel(attempt, reason);
      if (this.settings.killAfter < Infinity) this.#killLater(attempt);
    } else {
      (task.slot ?? this.#dispatcher).queue.remove(task);
      this.#passKeyOn(task);
    }
    this.#moveOn(time, attempt?.worker);
  }

  /** Refuses new calls for good, and resolves when every task has settled. */
  drain(reason: StrettoError): Promise<void> {
    this.#isClosed = true;
    this.refusal = reason;
    this.capacity.fail(reason);
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#unsettled === 0) resolve();
    });
  }

  /** Rejects every task that no worker has, for one slot or for all. */
  rejectWaiting(error: StrettoError, only?: WorkerSlot): void {
    for (const { queue } of only ? [only] : [this.#dispatcher, ...this.workers.slots]) {
      for (let task = queue.peek(); task; task = queue.peek()) {
        queue.remove(task);
        this.#settle(task, false, error);
        this.#passKeyOn(task);
      }
    }
    if (this.#unsettled === 0) this.#onDrained?.();
  }

  /** Whether any call would be admitted now. */
  hasRoom(): boolean {
    const queued = this.countQueued();
    return queued < this.settings.maxQueue || (queued === 0 && this.#countFreePlaces() > 0);
  }

  #refuseIfUnwanted(terms: JobTerms | undefined): void {
    if (this.refusal) throw this.refusal;
    terms?.signal?.throwIfAborted();
  }

  /** Keeps later changes of a task's arguments from reaching its worker. */
  #secureArguments(task: Task): void {
    // A call that an idle worker takes at once is encoded before `submit` returns, and needs no copy. But if this
    // thread holds stubs of any worker, the arguments may have one, which binds the call to that worker. Only the copy
    // finds it.
    task.borrowed =
      !task.slot && this.#dispatcher.goesToIdleWorker(task) && !this.workers.slots.some(({ worker }) => worker?.stubs);
    const small = task.borrowed ? task.args : copySmall(task.args);
    if (small) {
      task.args = small;
      return;
    }
    const { args, reusable, hasReferences, remotes } = this.#snapshots.take(task.args);
    task.args = args;
    task.reusable = reusable;
    if (hasReferences) task.context = captureContext();
    // A getter may have closed the pool, or aborted the call.
    this.#refuseIfUnwanted(task.terms);
    if (remotes.length > 0) holdRemoteArguments(task, remotes, this.workers.slots);
  }

  /**
   * One signal may abort a running call and those that wait behind it in the same worker. If the running call were
   * cancelled first, the worker could start the next before that is aborted too. So those behind are aborted first.
   */
  #abortBehind(attempt: Attempt): void {
    for (const { task, terms } of attempt.worker.attempts.toArray(attempt).slice(1).reverse()) {
      if (task && terms?.signal?.aborted) this.abort(task, terms.signal.reason);
    }
  }

  /**
   * Kills a worker unless its aborted call stops within `killAfter`. Meanwhile the worker is sent no further call,
   * since that call could be lost with it.
   */
  #killLater(attempt: Attempt): void {
    const { worker } = attempt;
    const cancelTimer = after(this.settings.killAfter, () => {
      worker.isDismissed = true;
      worker.session.shutdown.finish(workerFailed("was killed, because an aborted call did not stop"));
    });
    worker.overdueAborts++;
    attempt.stop = () => {
      worker.overdueAborts--;
      cancelTimer();
    };
  }

  /** How many more calls could be under way, also in workers that have yet to start. */
  #countFreePlaces(): number {
    let free = 0;
    for (const slot of this.workers.slots) free += slot.room;
    return free;
  }

  /**
   * Throws `QUEUE_FULL` if a task would take the queue past `maxQueue`. A call that a slot has room for does not count
   * as waiting, even if that slot's worker has yet to start.
   */
  #admit({ slot, key }: Task): void {
    const { maxQueue, callsPerWorker } = this.settings;
    const hasRoom = !!slot?.room && !slot.queue.peek() && !this.#keys.isInUse(key);
    const free = slot ? Math.max(Number(hasRoom), this.workers.starting * callsPerWorker) : this.#countFreePlaces();
    if (this.countQueued() < maxQueue + free) return;
    this.statistics.rejected++;
    throw new StrettoError(
      "QUEUE_FULL",
      `The queue is at its limit of ${maxQueue} calls. Await pool.capacity() first, or raise maxQueue.`,
    );
  }

  #place(task: Task, placement: Key | WorkerSlot): void {
    const { slots } = this.workers;
    if (typeof placement === "object") task.slot = placement;
    else {
      task.key = placement;
      task.slot = slots[slotIndexOf(placement, slots.length)];
    }
    if (task.slot.error) throw task.slot.error;
  }

  /** A task has stopped for good, so the next with its key may go. */
  #passKeyOn(task: Task): void {
    const next = task.hasKey && this.#keys.passOn(task);
    if (next) this.#dispatcher.add(next);
  }

  #watch(task: Task, terms: JobTerms): void {
    this.#hasSeenTerms = true;
    task.stop = watchTerms(terms, task.name, (reason, hasExpired) => {
      const session = hasExpired ? task.attempt?.worker.session : undefined;
      if (session) session.outgoing.catchUp().then(() => this.abort(task, reason));
      else this.abort(task, reason);
    });
  }

  #settle(task: Task, returned: boolean, value: unknown): void {
    const { statistics } = this;
    task.settled = true;
    task.args = NO_ARGUMENTS;
    this.#unsettled--;
    task.context = undefined;
    task.stop?.();
    task.letGo?.();
    if (task.first < Infinity && now() >= task.first) statistics.missedDeadlines++;
    if (returned) {
      statistics.completed++;
      task.resolve(value);
    } else {
      statistics.failed++;
      task.reject(value);
    }
  }

  #attemptEnded(attempt: Attempt, returned: boolean, value: unknown): void {
    const { worker } = attempt;
    const task = attempt.task as Task;
    const time = task.terms ? realNow() : worker.timeOfAnswer();
    const { endError } = worker.session.status;
    worker.countTime(time);
    if (endError) {
      this.#attemptLost(attempt, task, endError, time);
      return;
    }
    const startedAt = Math.min(attempt.dueAt, time);
    const runTime = time - startedAt;
    this.#dispatcher.arrivals.lastAt = time;
    worker.used = true;
    worker.forget(attempt, time);
    if (task.settled) this.#abortedButRunning--;
    else {
      this.statistics.waitTimes.add(startedAt - task.submittedAt);
      this.statistics.runTimes.add(runTime);
      // A quick failure may never have reached the handler, and must not make a long method pass for short.
      if (returned || runTime >= AHEAD) this.#dispatcher.estimates.add(task.name, runTime);
      this.#settle(task, returned, value);
    }
    if (task.hasKey) this.#passKeyOn(task);
    this.#moveOn(time, worker, this.#hasSeenTerms || !worker.canWaitForBatch);
  }

  /** An attempt has ended with its worker's link. Its task goes to another worker if it is sure not to have started. */
  #attemptLost(attempt: Attempt, task: Task, error: StrettoError, time: number): void {
    const { worker } = attempt;
    const unstarted = this.#unstarted.get(worker) ?? new Set(worker.findUnstarted());
    const mayGoOn = !task.settled && task.reusable && !this.workers.error;
    this.#unstarted.set(worker, unstarted);
    if (mayGoOn && unstarted.has(attempt)) worker.forget(attempt, time);
    if (mayGoOn && (!attempt.task || worker.takeBack(attempt))) this.#dispatcher.add(task);
    else {
      worker.used = true;
      worker.forget(attempt, time);
      if (task.settled) this.#abortedButRunning--;
      else this.#settle(task, false, error === this.refusal ? error : asDeath(error));
      this.#passKeyOn(task);
    }
    // The link rejects its attempts one by one. The slot is told only after the last, so that all of them are back in
    // the queue, in order, before any is sent again.
    if (worker.attempts.length > 0) return;
    this.#unstarted.delete(worker);
    this.workers.lost(worker, error);
  }

  #slotChanged(slot: WorkerSlot): void {
    const { error } = this.workers;
    if (!this.#isClosed) this.refusal = error;
    if (error) {
      this.capacity.fail(this.refusal);
      this.rejectWaiting(error);
    } else if (slot.error) this.rejectWaiting(slot.error, slot);
    this.#moveOn(realNow(), undefined);
  }

  /** `worker` is the one that has less to do now, if any. */
  #moveOn(time: number, worker: PoolWorker | undefined, dispatch = true): void {
    if (worker?.isSpent) this.workers.replaceIfSpent(worker);
    if (dispatch && this.#unsettled > 0) this.#dispatcher.run(time);
    this.capacity.check();
    if (this.#unsettled === 0) this.#onDrained?.();
  }
}

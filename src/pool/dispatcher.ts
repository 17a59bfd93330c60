import { precedes } from "../core/heap.ts";
import { after, realNow } from "../core/timers.ts";
import { Arrivals } from "./arrivals.ts";
import { AHEAD, Estimates } from "./estimates.ts";
import { type Attempt, MAX_SENT, type PoolWorker, type Task } from "./pool-worker.ts";
import type { Settings } from "./settings.ts";
import { TaskQueue } from "./task-queue.ts";
import type { WorkerSlot } from "./worker-slot.ts";

/** How well a worker could take a task, from the best. */
const IDLE = 0;
/** It has fewer calls than `callsPerWorker`. */
const HAS_ROOM = 1;
const HAS_ROOM_BUT_STREAMS = 2;
/** The task would wait in it, but not for long. */
const SOON_FREE = 3;
const SOON_FREE_BUT_STREAMS = 4;
const UNFIT = 5;

/**
 * Waking an idle worker costs this thread about `TINY` ms, and delays the call by about `SHORT` ms. A call that takes
 * no longer than these counts as tiny, or as short.
 */
const TINY = 0.005;
const SHORT = 0.1;
/** How many short calls fit into the most work that is sent ahead to one worker. */
const FEW = AHEAD / SHORT;

/** Whether `a` is more urgent than `b`, and not merely earlier. */
function outranks(a: Task, b: Task): boolean {
  return a.first !== b.first ? a.first < b.first : a.second < b.second;
}

/**
 * Decides which worker gets which waiting task. It prefers, in this order: a worker with room for a call; a busy one
 * whose scheduler will run the task first; a new worker; one with room that is serving streams; a busy one that will
 * soon be done.
 *
 * In the last case the task is "sent ahead": it waits inside the worker. With shared memory, such a task can be taken
 * back until it starts, to go to a worker that has room, or to let a more urgent task go first.
 */
export class Dispatcher {
  /** The tasks that any slot may run. */
  readonly queue: TaskQueue<Task> = new TaskQueue();
  readonly estimates: Estimates = new Estimates();
  readonly arrivals: Arrivals = new Arrivals();
  readonly #slots: readonly WorkerSlot[];
  readonly #settings: Settings;
  /** How many calls wait for a worker. */
  readonly #countQueued: () => number;
  readonly #groupsShortCalls: boolean;
  /** The index after that of the slot that was chosen last. Round-robin goes on there. */
  #cursor: number;
  /** Whether a timer will call `run`. */
  #isRunDue = false;
  #running = false;
  #again = false;

  constructor(slots: readonly WorkerSlot[], settings: Settings, countQueued: () => number) {
    this.#slots = slots;
    this.#settings = settings;
    this.#countQueued = countQueued;
    this.#cursor = slots.length;
    this.#groupsShortCalls = slots.length > 1 && (settings.strategy ?? "least-busy") === "least-busy";
  }

  /** Queues a task. Call `run` afterwards. */
  add(task: Task): void {
    (task.slot ?? this).queue.add(task);
  }

  /** Whether a task that is offered now goes straight to a worker that has nothing else to do. */
  goesToIdleWorker({ name }: Task): boolean {
    if (this.#running || this.queue.peek()) return false;
    const last = this.#slots[this.#cursor - 1].worker;
    if (this.#groupsShortCalls && last?.claims && last.isBusy && this.estimates.of(name, true) <= SHORT) return false;
    for (const { worker, queue } of this.#slots) if (worker?.canTake && !worker.isBusy && !queue.peek()) return true;
    return false;
  }

  /**
   * Sends or queues a new task that any slot may run. Only for a pool that has had no call with job options, so that no
   * task is more urgent than another. This is the path of a plain call.
   */
  offer(task: Task, time: number): void {
    if (this.#running || this.queue.peek()) {
      this.queue.add(task);
      // Tasks wait already, so one more behind them changes nothing, unless it is worth a new worker.
      if (this.#running || this.#findVacant()) this.run(time);
      return;
    }
    this.#running = true;
    this.#again = false;
    try {
      if (!this.#sendAfterLast(task, time) && !this.#serve(task, time)) this.queue.add(task);
    } finally {
      this.#running = false;
    }
    if (this.#again) this.run(time);
  }

  /** Takes back the less urgent tasks that wait inside workers, so that a new task does not wait behind them. */
  makeWayFor(task: Task): void {
    for (const { worker } of this.#slots) {
      if (!worker?.claims || (task.slot && task.slot.worker !== worker)) continue;
      const { attempts } = worker;
      while (
        attempts.length > 1 &&
        outranks(task, attempts.last?.task as Task) &&
        this.#takeBack(attempts.last as Attempt)
      );
    }
  }

  /**
   * Sends every waiting task that a worker should have now. Sending runs the app's getters, and a failed send settles
   * its task. Either may call `run` again, and that inner call only makes the outer loop go round once more.
   */
  run(time: number): void {
    this.#again = true;
    if (this.#running) return;
    this.#running = true;
    try {
      while (this.#again) {
        this.#again = false;
        for (let i = 0; i < this.#slots.length; i++) while (this.#servePinned(this.#slots[i], time));
        while (this.#serveFirst(time) || this.#steal(time));
      }
    } finally {
      this.#running = false;
    }
  }

  /**
   * Sends a short call to the busy worker that got the last call, if that is quicker than waking an idle one. Returns
   * whether it did. A call there may turn out long, so a timer calls `run`, which can move those behind it to an idle
   * worker.
   */
  #sendAfterLast(task: Task, time: number): boolean {
    const slot = this.#slots[this.#cursor - 1];
    const { worker } = slot;
    // A borrowed task has no copy of its arguments, so it could not be taken back and sent to another worker.
    if (!this.#groupsShortCalls || task.borrowed || !worker?.claims || !worker.canTake) return false;
    const estimate = this.estimates.of(task.name, true);
    const { length } = worker.attempts;
    const isFull = length >= this.#settings.callsPerWorker;
    if (estimate > SHORT || !isFull || worker.streams > 0 || !this.#mayWaitIn(slot, worker, task)) return false;
    const busy = this.#countBusyWith(worker);
    const isWorthKeeping = estimate <= TINY || busy + 1 === this.#settings.cores;
    if (!this.#sparesLastCore(worker, busy, time) && !(isWorthKeeping && worker.keepsUp())) return false;
    this.#runSoon();
    this.#send(worker, task, time, false, busy);
    return true;
  }

  /**
   * Whether to leave an idle worker asleep: the busy ones leave just one core, which the pool's own thread needs, and
   * this worker has little work and has made progress lately.
   */
  #sparesLastCore({ load, changedAt }: PoolWorker, busy: number, time: number): boolean {
    return this.#groupsShortCalls && busy + 1 === this.#settings.cores && load < AHEAD && time - changedAt < AHEAD;
  }

  #runSoon(): void {
    if (!this.#isRunDue) after(0, this.#runWhenDue, false);
    this.#isRunDue = true;
  }

  readonly #runWhenDue = (): void => {
    this.#isRunDue = false;
    this.run(realNow());
  };

  #servePinned(slot: WorkerSlot, time: number): boolean {
    const task = slot.queue.peek();
    if (!task) return false;
    const { worker } = slot;
    if (slot.canStart) slot.start();
    if (!worker?.canTake) return false;
    const shared = this.queue.peek();
    const hasRoom = worker.attempts.length < this.#settings.callsPerWorker;
    const next = hasRoom && shared && precedes(shared, task) ? shared : task;
    const mayGo = hasRoom ? worker.isSafeFor(next) : this.#canPreempt(worker, next);
    if (mayGo) this.#send(worker, next, time, !hasRoom);
    return mayGo;
  }

  #serveFirst(time: number): boolean {
    const task = this.queue.peek();
    return !!task && this.#serve(task, time);
  }

  /** Sends a task if a worker should have it now, and returns whether one has. */
  #serve(task: Task, time: number): boolean {
    const slots = this.#slots;
    const { strategy } = this.#settings;
    const from = strategy === "round-robin" ? this.#cursor : 0;
    let chosen = -1;
    let bestFit = UNFIT;
    let leastWork = 0;
    let candidates = 0;
    let busy = 0;
    let vacant: WorkerSlot | undefined;
    for (let step = 0, at = from; step < slots.length; step++, at++) {
      if (at >= slots.length) at = 0;
      const slot = slots[at];
      const { worker } = slot;
      if (!worker) {
        if (slot.canStart) vacant ??= slot;
        continue;
      }
      const work = worker.attempts.length + worker.streams;
      const fit = worker.canTake ? this.#fitOf(slot, worker, task, time) : UNFIT;
      if (work > 0) busy++;
      if (fit > bestFit || fit === UNFIT) continue;
      candidates = fit < bestFit ? 1 : candidates + 1;
      const isBetter =
        candidates === 1 ||
        (strategy === "random" ? Math.random() * candidates < 1 : strategy !== "round-robin" && work < leastWork);
      if (!isBetter) continue;
      chosen = at;
      bestFit = fit;
      leastWork = work;
    }
    const preempted = bestFit > HAS_ROOM && task.terms ? this.#leastUrgentlyBusy(task) : undefined;
    if (preempted) {
      this.#send(preempted, task, time, true);
      return true;
    }
    if (vacant && bestFit !== IDLE) {
      // Starting a worker runs the app's `spawn`, which may call the pool or close it. So the choice above may be
      // stale, and `run` makes it again.
      if (this.#grow(vacant)) return false;
      // A new worker is better than one with a stream, unless starts are failing.
      const isUsable = bestFit === HAS_ROOM_BUT_STREAMS && slots.some((slot) => slot.isFailing);
      if (bestFit !== HAS_ROOM && !isUsable) return false;
    }
    if (chosen < 0) return false;
    this.#cursor = chosen + 1;
    this.#send(slots[chosen].worker as PoolWorker, task, time, false, leastWork > 0 ? busy : busy + 1);
    return true;
  }

  #fitOf(slot: WorkerSlot, worker: PoolWorker, task: Task, time: number): number {
    const { claims, attempts, streams } = worker;
    const { length } = attempts;
    const { callsPerWorker, killAfter } = this.#settings;
    if (length < callsPerWorker) {
      // An earlier call that only this worker may run can be waiting for the `KillGuard`. No later call may take its
      // place.
      const pinned = slot.queue.peek();
      if ((pinned && precedes(pinned, task)) || !worker.isSafeFor(task)) return UNFIT;
      return streams > 0 ? HAS_ROOM_BUT_STREAMS : length > 0 ? HAS_ROOM : IDLE;
    }
    if (!this.#mayWaitIn(slot, worker, task)) return UNFIT;
    // A call that cannot be taken back could miss its deadline there, or be lost with a worker that is killed.
    if (!claims && (task.terms || killAfter < Infinity)) return UNFIT;
    const fit = streams > 0 ? SOON_FREE_BUT_STREAMS : SOON_FREE;
    // A call that can be taken back may always be the first to wait in a worker, however long it takes. The worker then
    // has its next call at hand, and does not idle for a round trip.
    if (claims && length === callsPerWorker) return fit;
    const isOverdue = time - worker.changedAt > 2 * AHEAD;
    return !isOverdue && worker.load + this.estimates.of(task.name, !!claims) < AHEAD ? fit : UNFIT;
  }

  #mayWaitIn(slot: WorkerSlot, worker: PoolWorker, task: Task): boolean {
    return worker.attempts.length < MAX_SENT && task.reusable && !slot.queue.peek();
  }

  #findVacant(): WorkerSlot | undefined {
    for (let i = 0; i < this.#slots.length; i++) if (this.#slots[i].canStart) return this.#slots[i];
    return undefined;
  }

  /** Starts a worker if more tasks wait than workers are starting. Returns whether it did. */
  #grow(vacant: WorkerSlot): boolean {
    const starting = this.#slots.filter(({ worker, error }) => worker && !error && worker.readyAt === undefined).length;
    if (this.#countQueued() <= starting) return false;
    vacant.start();
    this.#again = true;
    return true;
  }

  #canPreempt(worker: PoolWorker, task: Task): boolean {
    const { hasScheduler, attempts } = worker;
    const isFull = attempts.length >= this.#settings.callsPerWorker;
    return (
      hasScheduler &&
      isFull &&
      outranks(task, attempts.last?.task as Task) &&
      attempts.toArray().every((each) => outranks(task, each.task as Task)) &&
      worker.isSafeFor(task)
    );
  }

  /** Of the workers whose scheduler would run a task first, the one whose latest call is the least urgent. */
  #leastUrgentlyBusy(task: Task): PoolWorker | undefined {
    let chosen: PoolWorker | undefined;
    const latest = ({ attempts }: PoolWorker): Task => attempts.last?.task as Task;
    for (const { worker } of this.#slots) {
      if (!worker?.canTake || !this.#canPreempt(worker, task)) continue;
      if (!chosen || outranks(latest(chosen), latest(worker))) chosen = worker;
    }
    return chosen;
  }

  /**
   * When the queue is empty and a worker has room, takes back calls that have not started from other workers, the
   * fullest first. For an idle worker it may take all but a worker's first call. For one that is busy but has room, it
   * takes only those beyond `callsPerWorker`. Returns whether it took any.
   */
  #steal(time: number): boolean {
    const slots = this.#slots;
    const { callsPerWorker } = this.#settings;
    let victim: PoolWorker | undefined;
    /** How many calls a victim keeps in any case. */
    let kept = Infinity;
    for (let i = 0; i < slots.length; i++) {
      const { worker } = slots[i];
      if (!worker) continue;
      const { length } = worker.attempts;
      if (length < callsPerWorker && worker.canTake) kept = Math.min(kept, worker.isBusy ? callsPerWorker : 1);
      if (worker.claims && length > (victim?.attempts.length ?? 1)) victim = worker;
    }
    if (kept === Infinity || !victim || this.queue.peek()) return false;
    if (this.#willDoAlone(victim, time)) {
      this.#runSoon();
      return false;
    }
    return this.#takeHalf(victim, kept) || slots.some(({ worker }) => worker && this.#takeHalf(worker, kept));
  }

  /**
   * Whether to leave a worker its waiting calls: they are short and will soon be done, and waking another worker for
   * them would take the last free core from the pool's own thread.
   */
  #willDoAlone(worker: PoolWorker, time: number): boolean {
    if (!this.#groupsShortCalls || (worker.attempts.last as Attempt).estimate > SHORT) return false;
    if (this.#countBusyWith(worker) + 1 !== this.#settings.cores || time - worker.changedAt >= AHEAD) return false;
    // `load` includes finished calls whose answers this thread has not read, so the claim words are checked too.
    return worker.load < AHEAD || worker.hasStartedAllBut(FEW);
  }

  #takeHalf(worker: PoolWorker, kept: number): boolean {
    const { length } = worker.attempts;
    let taken = 0;
    let previous = worker.attempts.last;
    for (let i = length - 1; i >= kept && taken < length >> 1 && worker.isUp; i--) {
      const attempt = previous as Attempt;
      previous = attempt.previous;
      if (this.#takeBack(attempt)) taken++;
      // Without a scheduler calls start in order, so all before this one have started too.
      else if (!worker.hasScheduler) break;
    }
    return taken > 0;
  }

  #takeBack(attempt: Attempt): boolean {
    const { worker } = attempt;
    const task = attempt.task as Task;
    if (task.slot || task.settled || !task.reusable || !worker.takeBack(attempt)) return false;
    this.queue.add(task);
    return true;
  }

  /** `busy` is how many workers then have work. If that leaves no core for the pool's own thread, nobody spins. */
  #send(worker: PoolWorker, task: Task, time: number, urgent: boolean, busy = this.#countBusyWith(worker)): void {
    (task.slot ?? this).queue.remove(task);
    if (task.borrowed) task.reusable = false;
    const crowded = busy >= this.#settings.cores || this.arrivals.areFromEvents;
    worker.send(task, time, this.estimates.of(task.name, !!worker.claims), urgent, crowded);
  }

  #countBusyWith(next: PoolWorker): number {
    let busy = 0;
    for (let i = 0; i < this.#slots.length; i++)
      if (this.#slots[i].worker === next || this.#slots[i].worker?.isBusy) busy++;
    return busy;
  }
}

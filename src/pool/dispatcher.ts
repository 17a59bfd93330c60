import { precedes } from "../core/heap.ts";
import { AHEAD, Estimates } from "./estimates.ts";
import type { Member, Task } from "./member.ts";
import { countBusy, type Seat } from "./seat.ts";
import { TaskQueue } from "./task-queue.ts";
import type { PoolOptions } from "./types.ts";

/** The most calls that one worker is sent at a time. */
const MAX_SENT = 256;

/** Whether `a` is more urgent than `b`, and not merely earlier. */
function outranks(a: Task, b: Task): boolean {
  return a.first !== b.first ? a.first < b.first : a.second < b.second;
}

/**
 * Decides which worker gets which waiting task, in this order: an idle worker; a busy one whose scheduler will put the
 * task first; a worker that is yet to start; a busy one that will soon be done. What was sent ahead and has not started
 * is taken back for a worker that falls idle, and to let a more urgent task by.
 */
export class Dispatcher {
  /** The tasks that any seat may run. */
  readonly queue: TaskQueue<Task> = new TaskQueue();
  readonly estimates: Estimates = new Estimates();
  readonly #seats: readonly Seat[];
  readonly #strategy: PoolOptions["strategy"];
  readonly #cores: number;
  /** Where round-robin goes on. */
  #cursor = 0;
  #running = false;
  #again = false;

  constructor(seats: readonly Seat[], strategy: PoolOptions["strategy"], cores: number) {
    this.#seats = seats;
    this.#strategy = strategy;
    this.#cores = cores;
  }

  /** Queues a task. Call `run` afterwards. */
  add(task: Task): void {
    (task.seat ?? this).queue.add(task);
  }

  /** Whether a task that is added now, and then run, goes straight to a worker. */
  hasIdleWorker(): boolean {
    if (this.#running || this.queue.peek()) return false;
    return this.#seats.some(({ member, queue }) => member?.canTake && member.attempts.length === 0 && !queue.peek());
  }

  /** Whether tasks wait and no worker can be started, so that one more behind them changes nothing. */
  isBackedUp(): boolean {
    return !!this.queue.peek() && !this.#seats.some((seat) => seat.canStart);
  }

  /** Takes back what a new task must not wait behind. */
  makeWayFor(task: Task): void {
    for (const { member } of this.#seats) {
      if (!member?.claims || (task.seat && task.seat.member !== member)) continue;
      const { attempts } = member;
      for (let i = attempts.length - 1; i > 0 && outranks(task, attempts[i].task as Task); i--) {
        if (!this.#takeBack(member, i)) break;
      }
    }
  }

  /** Hands out all that can be. Sending runs the user's getters, and can fail, so it may be called from inside itself. */
  run(time: number, waiting: () => number): void {
    this.#again = true;
    if (this.#running) return;
    this.#running = true;
    try {
      while (this.#again) {
        this.#again = false;
        for (const seat of this.#seats) this.#servePinned(seat, time);
        while (this.#serveOne(time, waiting) || this.#steal());
      }
    } finally {
      this.#running = false;
    }
  }

  #servePinned(seat: Seat, time: number): void {
    const task = seat.queue.peek();
    if (!task) return;
    const { member } = seat;
    if (seat.canStart) seat.start();
    if (!member?.canTake) return;
    const shared = this.queue.peek();
    const isIdle = member.attempts.length === 0;
    if (isIdle && shared && precedes(shared, task)) this.#send(member, shared, time, false);
    else if (isIdle || this.#canPreempt(member, task)) this.#send(member, task, time, !isIdle);
  }

  #serveOne(time: number, waiting: () => number): boolean {
    const task = this.queue.peek();
    if (!task) return false;
    let member = this.#choose(task, true, time);
    let urgent = false;
    if (!member && task.terms) {
      member = this.#leastUrgentlyBusy(task);
      urgent = !!member;
    }
    if (!member && !this.#grow(waiting)) member = this.#choose(task, false, time);
    if (member) this.#send(member, task, time, urgent);
    return !!member;
  }

  /** Starts a worker if more tasks wait than workers are starting. Returns whether it is wiser to wait for those. */
  #grow(waiting: () => number): boolean {
    let starting = 0;
    let vacant: Seat | undefined;
    for (const seat of this.#seats) {
      if (seat.canStart) vacant ??= seat;
      else if (seat.member && seat.member.readyAt === undefined) starting++;
    }
    if (vacant && waiting() > starting) {
      vacant.start();
      this.#again = true;
    }
    return !!vacant;
  }

  /** Picks by the strategy among the idle workers, or else among those that the task may be sent ahead to. */
  #choose(task: Task, idle: boolean, time: number): Member | undefined {
    const seats = this.#seats;
    const strategy = this.#strategy;
    const from = strategy === "round-robin" ? this.#cursor : 0;
    let chosen: Member | undefined;
    let candidates = 0;
    for (let step = 0; step < seats.length; step++) {
      const at = (from + step) % seats.length;
      const { member } = seats[at];
      if (!member?.canTake || !(idle ? member.attempts.length === 0 : this.#canQueue(seats[at], member, task, time)))
        continue;
      if (strategy === "round-robin") {
        this.#cursor = at + 1;
        return member;
      }
      const isBetter =
        strategy === "random"
          ? Math.random() * ++candidates < 1
          : !chosen || member.attempts.length < chosen.attempts.length;
      if (isBetter) chosen = member;
    }
    return chosen;
  }

  /** Whether a task may wait in a busy worker. If it can be taken back, one always may, so that the worker never pauses. */
  #canQueue(seat: Seat, member: Member, task: Task, time: number): boolean {
    const { claims, attempts } = member;
    if (attempts.length >= MAX_SENT || !task.reusable || seat.queue.peek()) return false;
    if (!claims && task.terms) return false;
    if (claims && attempts.length === 1) return true;
    const isOverdue = time - member.changedAt > 2 * AHEAD;
    return !isOverdue && member.load + this.estimates.of(task.name, !!claims) < AHEAD;
  }

  #canPreempt(member: Member, task: Task): boolean {
    return member.hasScheduler && member.attempts.every((attempt) => outranks(task, attempt.task as Task));
  }

  /** Of the workers that would put a task first, the one with the least to lose by it. */
  #leastUrgentlyBusy(task: Task): Member | undefined {
    let chosen: Member | undefined;
    const latest = ({ attempts }: Member): Task => attempts[attempts.length - 1].task as Task;
    for (const { member } of this.#seats) {
      if (!member?.canTake || !this.#canPreempt(member, task)) continue;
      if (!chosen || outranks(latest(chosen), latest(member))) chosen = member;
    }
    return chosen;
  }

  /** With nothing queued and a worker idle, takes back what waits in another, the fullest first. Returns whether it got any. */
  #steal(): boolean {
    let victim: Member | undefined;
    let hasIdle = false;
    for (const { member } of this.#seats) {
      if (!member?.isUp) continue;
      const { length } = member.attempts;
      if (length === 0) hasIdle ||= member.canTake;
      else if (member.claims && length > 1 && length > (victim?.attempts.length ?? 0)) victim = member;
    }
    if (!hasIdle || !victim) return false;
    if (this.#takeHalf(victim)) return true;
    return this.#seats.some(({ member }) => member !== victim && member?.isUp && this.#takeHalf(member));
  }

  #takeHalf(member: Member): boolean {
    const { length } = member.attempts;
    let taken = 0;
    for (let i = length - 1; i > 0 && taken < length >> 1; i--) {
      if (this.#takeBack(member, i)) taken++;
      // Without a scheduler calls start in order, so all before this one have started too.
      else if (!member.hasScheduler) break;
    }
    return taken > 0;
  }

  #takeBack(member: Member, index: number): boolean {
    const attempt = member.attempts[index];
    const task = attempt.task as Task;
    if (task.seat || task.settled || !task.reusable || !member.takeBack(attempt)) return false;
    this.queue.add(task);
    return true;
  }

  #send(member: Member, task: Task, time: number, urgent: boolean): void {
    (task.seat ?? this).queue.remove(task);
    if (task.borrowed) task.reusable = false;
    member.send(task, time, this.estimates.of(task.name, !!member.claims), urgent, this.#takesAllCores(member));
  }

  /** Whether the busy workers, with this one, leave no core for the pool's own thread. */
  #takesAllCores(next: Member): boolean {
    return countBusy(this.#seats) + (next.attempts.length === 0 ? 1 : 0) >= this.#cores;
  }
}

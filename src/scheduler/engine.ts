import { type Heap, precedes, push, remove } from "../core/heap.ts";
import { enterJob } from "../core/job.ts";
import { soon } from "../core/platform.ts";
import { createAlarms } from "./alarms.ts";
import { createCoroutine } from "./coroutine.ts";
import type { Hold } from "./engine-state.ts";
import type { Engine, JobStrand, ScheduledJob } from "./job.ts";
import { createLedger } from "./ledger.ts";
import { machine } from "./machine.ts";
import type { Host, SchedulerOptions } from "./types.ts";

/**
 * The most that a budget grows to. It is kept low, since a slow phase that follows a fast one runs unchecked until the
 * budget is spent; a look at the clock unwinds nothing, and so costs little.
 */
const MAX_BUDGET = 4096;
const LOOKS_PER_SLICE = 8;
/** Looks at a clock that stands still before the round ends anyway. Some hosts freeze it while code runs. */
const FROZEN_LOOKS = 2000;
/** However short the slice, a job may pass it by this many ms unreported: a clock that steps by 1 ms cannot tell. */
const OVERRUN_MARGIN = 2;

/** Added to the machine's signal to get the result of the call that is returning. */
const WANTS_RESULT = 2;

/** Makes an idle engine. It calls `overran` after a slice that took too long. */
export function createEngine(
  host: Host,
  { policy = "edf", slice = 1, round = 5, host: simulated }: SchedulerOptions,
  overran: (job: ScheduledJob, duration: number) => void,
): Engine {
  /** Whether a round is under way or has been asked for. */
  let awake = false;
  let order = 0;
  let roundEnd = -Infinity;
  let sliceEnd = 0;
  /** The latest reading of the clock, and how often it has stood still since. */
  let time = 0;
  let frozenLooks = 0;
  const ready: Heap<JobStrand> = [];
  const holds: Hold<ScheduledJob>[] = [];
  const ledger = createLedger();
  const alarms = createAlarms(host, () => awake || beginRound());

  const look = (): number => {
    const before = time;
    time = host.now();
    if (time !== before) frozenLooks = 0;
    else if (++frozenLooks > FROZEN_LOOKS) sliceEnd = roundEnd = -Infinity;
    return time;
  };

  /** The strand to run, given the most urgent one. */
  const allowed = (strand: JobStrand): JobStrand => {
    const hold = holds.at(-1);
    return !hold || strand.job.priority > hold.ceiling ? strand : hold.strand;
  };

  /** A strand that is being aborted goes first, so that a time-out is prompt. A `finally` that suspends waits its turn. */
  const queue = (strand: JobStrand, behindEquals: boolean): void => {
    const { job, doomed } = strand;
    strand.first = doomed && doomed === strand.frames?.length ? -Infinity : policy === "edf" ? job.deadlineAt : 0;
    strand.second = policy === "fifo" ? 0 : 0 - job.priority;
    if (behindEquals) strand.order = order++;
    push(ready, strand);
  };

  /** Returns how long the slice took. */
  const runSlice = (strand: JobStrand): number => {
    const { job } = strand;
    remove(ready, strand);
    const outer = enterJob(job);
    const start = look();
    engine.running = strand;
    sliceEnd = Math.min(start + slice, roundEnd);
    machine.driver = engine;
    machine.budget = job.points;
    const ended = strand.advance();
    machine.driver = engine.running = undefined;
    const duration = look() - start;
    enterJob(outer);

    ledger.slice(job, start, time);
    if (ended) {
      // It may have left a section's generator unfinished.
      while (holds.at(-1)?.strand === strand) holds.pop();
      job.ended(strand);
    } else queue(strand, policy !== "fifo");
    if (job.mustUnwind) job.unwind();
    if (duration > slice + Math.max(slice, OVERRUN_MARGIN)) overran(job, duration);
    return duration;
  };

  const beginRound = (): void => {
    frozenLooks = 0;
    roundEnd = look() + round;
    continueRound();
  };

  const continueRound = (): void => {
    const start = look();
    let jobTime = 0;
    awake = true;
    engine.owesTurn = false;
    do {
      // Only those due now: a periodic alarm that takes longer than its period must not keep the thread.
      const due = time;
      while (alarms.next() <= due) {
        alarms.fire();
        if (look() >= roundEnd) break;
      }
      for (const inlet of engine.inlets) inlet();
      const top = ready.at(0);
      if (!top || (engine.owesTurn && (top.frames ? jobTime > 0 : top.job.isHandler))) break;
      jobTime += runSlice(allowed(top));
    } while (time < roundEnd);
    ledger.totals.schedulerTime += Math.max(look() - start - jobTime, 0);
    awake = ready.length > 0 || alarms.next() <= time;
    if (awake) host.turn(beginRound);
    else alarms.arm();
  };

  const engine: Engine = {
    host,
    alarms,
    ledger,
    ready,
    holds,
    waiting: new Set(),
    inlets: new Set(),
    running: undefined,
    owesTurn: false,

    enqueue(strand) {
      strand.job.active++;
      queue(strand, true);
      engine.reconsider();
      if (awake) return;
      awake = true;
      // What is left of the last round needs no turn first, which keeps an `await` cheap.
      if (!simulated && host.now() < roundEnd) soon(continueRound);
      else host.turn(beginRound);
    },

    reconsider() {
      const { running } = engine;
      const top = ready.at(0);
      if (running && (running.job.mustUnwind || (top && precedes(top, running) && allowed(top) === top))) {
        sliceEnd = -Infinity;
        machine.budget = 0;
      }
    },

    tick() {
      const { job } = engine.running as JobStrand;
      const before = time;
      const spent = look() - before;
      if (!job.fixedBudget && sliceEnd > -Infinity) {
        job.points = Math.min(job.points * Math.min(slice / LOOKS_PER_SLICE / spent, 2), MAX_BUDGET) | 0 || 1;
      }
      machine.budget = job.points;
      return time >= sliceEnd || time >= alarms.next();
    },

    spawn(body) {
      const coroutine = createCoroutine((engine.running as JobStrand).job, body, false);
      const { promise } = coroutine;
      coroutine.resume("next", undefined);
      machine.signal |= WANTS_RESULT;
      machine.onResult = (result) => {
        coroutine.promise = result as Promise<unknown>;
      };
      return promise;
    },
  };
  return engine;
}

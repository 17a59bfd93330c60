import { precedes } from "../core/heap.ts";
import { running as runningNote } from "../core/job.ts";
import { soon } from "../core/platform.ts";
import { createAlarms } from "./alarms.ts";
import { type Collector, createCollector } from "./collector.ts";
import { createCoroutine } from "./coroutine.ts";
import type { Hold } from "./engine-state.ts";
import type { Engine, JobStrand, ScheduledJob } from "./job.ts";
import { createLedger } from "./ledger.ts";
import { machine } from "./machine.ts";
import type { LongSlice } from "./overrun.ts";
import { ReadyQueue } from "./ready-queue.ts";
import type { Host, SchedulerOptions } from "./types.ts";

/**
 * The most that a budget grows to. When a job's work turns from fast to slow, it still spends the whole budget that was
 * tuned to the fast work before the clock is read. A low limit bounds that overrun, and costs little, since reading the
 * clock does not suspend the job.
 */
const MAX_BUDGET = 4096;
const LOOKS_PER_SLICE = 8;
/** Some hosts freeze the clock while code runs. After this many equal readings in a row, the round ends anyway. */
const FROZEN_LOOKS = 2000;
/** A slice that runs over by at most this many ms is never reported: a clock that steps by 1 ms may be that far off. */
const OVERRUN_MARGIN = 2;

/** Added to the machine's signal to get the result of the call that is returning. */
const WANTS_RESULT = 2;

/** After a slice shorter than this many ms, the reading of the clock that ended it also starts the next. */
const BRIEF = 0.02;

/** Who hears of overruns. */
export interface Watcher {
  /** Whether anyone wants to know their causes. */
  isWatched(): boolean;
  overran(job: ScheduledJob, slice: LongSlice): void;
}

/** Makes an idle engine. */
export function createEngine(
  host: Host,
  { policy = "edf", slice = 1, round = 5, host: simulated }: SchedulerOptions,
  watcher: Watcher,
): Engine {
  /** Whether a round is under way or has been asked for. */
  let awake = false;
  let order = 0;
  const margin = Math.max(slice, OVERRUN_MARGIN);
  /**
   * `time` is the latest reading of the clock. These are fields and not variables, since V8 allocates memory each time
   * that a non-integer is stored in a closure's variable.
   */
  const clock = { time: 0.5, roundEnd: -Infinity, sliceEnd: -Infinity };
  /** Whether nothing but the engine's own accounting has run since that reading. */
  let isFresh = false;
  /** How often the clock has stood still since it last moved. */
  let frozenLooks = 0;
  let collector: Collector | undefined | false = simulated ? false : undefined;
  const note = runningNote();
  const ready = new ReadyQueue<JobStrand>();
  const holds: Hold<ScheduledJob>[] = [];
  const ledger = createLedger();
  const alarms = createAlarms(host, () => awake || beginRound());

  const look = (): number => {
    const before = clock.time;
    clock.time = host.now();
    if (clock.time !== before) frozenLooks = 0;
    else if (++frozenLooks > FROZEN_LOOKS) clock.sliceEnd = clock.roundEnd = -Infinity;
    return clock.time;
  };

  /** Given the most urgent strand, picks the one to run: the latest section's holder, if its ceiling bars the other. */
  const allowed = (strand: JobStrand): JobStrand => {
    const hold = holds.length > 0 && holds[holds.length - 1];
    return !hold || strand.job.priority > hold.ceiling ? strand : hold.strand;
  };

  /**
   * Puts a strand in the ready queue. An aborted strand goes before all others, so that a time-out takes effect
   * promptly. But if one of its `finally` blocks has suspended, it is queued at its job's own urgency.
   */
  const queue = (strand: JobStrand, behindEquals: boolean): void => {
    const { job, doomed } = strand;
    strand.first = doomed && doomed === strand.frames?.length ? -Infinity : policy === "edf" ? job.deadlineAt : 0;
    strand.second = policy === "fifo" ? 0 : 0 - job.priority;
    if (behindEquals) strand.order = order++;
    ready.add(strand);
  };

  /** Runs a slice from the latest reading of the clock. Returns how long it took. */
  const runSlice = (strand: JobStrand): number => {
    const { job } = strand;
    const start = clock.time;
    const outer = note.job;
    ready.remove(strand);
    if (watcher.isWatched()) collector ??= createCollector() ?? false;
    if (collector) collector.watch(start);
    note.job = job;
    engine.running = strand;
    clock.sliceEnd = Math.min(start + slice, clock.roundEnd);
    machine.driver = engine;
    machine.budget = job.points;
    const ended = job.context ? job.context.runInAsyncScope(strand.advance, strand) : strand.advance();
    machine.driver = engine.running = undefined;
    const duration = look() - start;
    const collecting = collector && duration > slice + margin ? collector.pauses() : 0;
    note.job = outer;

    ledger.slice(job, start, clock.time);
    isFresh = true;
    if (ended) {
      // The strand may have started a section's generator and never finished it. Nothing else would free that hold.
      while (holds.length > 0 && holds[holds.length - 1].strand === strand) holds.pop();
      job.ended(strand);
    } else queue(strand, policy !== "fifo");
    if (job.mustUnwind) job.unwind();
    isFresh = false;
    if (duration > slice + margin) watcher.overran(job, { start, duration, excess: duration - slice, collecting });
    return duration;
  };

  const beginRound = (): void => {
    frozenLooks = 0;
    clock.roundEnd = look() + round;
    runRound();
  };

  /** Runs slices from the latest reading of the clock, until the round is over or must let promises settle. */
  const runRound = (): void => {
    const start = clock.time;
    let jobTime = 0;
    let duration = 0;
    awake = true;
    engine.owesTurn = false;
    do {
      // Fire only the alarms that are due already. If `due` followed the clock, a periodic alarm that takes longer than
      // its period would always be due again, and no job would run.
      const due = clock.time;
      while (alarms.next() <= due) {
        alarms.fire();
        if (look() >= clock.roundEnd) break;
      }
      if (engine.inlets.size > 0) {
        for (const inlet of engine.inlets) inlet();
        duration = BRIEF;
      }
      const top = ready.first();
      if (!top || (engine.owesTurn && (top.frames ? jobTime > 0 : top.job.isHandler))) break;
      if (duration >= BRIEF) look();
      duration = runSlice(allowed(top));
      jobTime += duration;
    } while (clock.time < clock.roundEnd);
    if (duration >= BRIEF) look();
    ledger.totals.schedulerTime += Math.max(clock.time - start - jobTime, 0);
    awake = !!ready.first() || alarms.next() <= clock.time;
    if (awake) host.turn(beginRound);
    else alarms.arm();
  };

  const continueRound = (): void => {
    look();
    runRound();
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

    now: () => (isFresh ? clock.time : host.now()),

    enqueue(strand, mayRunNow) {
      strand.job.active++;
      queue(strand, true);
      if (engine.running) engine.reconsider();
      if (awake) return;
      awake = true;
      // If the last round has time left, go on with it and do not wait for the event loop. That keeps an `await` cheap.
      if (simulated || look() >= clock.roundEnd) host.turn(beginRound);
      else if (mayRunNow) runRound();
      else soon(continueRound);
    },

    reconsider() {
      const { running } = engine;
      const top = ready.first();
      if (!running) return;
      const isAborted = running.job.mustUnwind && !running.job.isInSection;
      if (isAborted || (top && precedes(top, running) && allowed(top) === top)) {
        clock.sliceEnd = -Infinity;
        machine.budget = 0;
      }
    },

    tick() {
      const { job } = engine.running as JobStrand;
      const before = clock.time;
      const spent = look() - before;
      if (!job.fixedBudget && clock.sliceEnd > -Infinity) {
        job.points = Math.min(job.points * Math.min(slice / LOOKS_PER_SLICE / spent, 2), MAX_BUDGET) | 0 || 1;
      }
      machine.budget = job.points;
      return clock.time >= clock.sliceEnd || clock.time >= alarms.next();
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

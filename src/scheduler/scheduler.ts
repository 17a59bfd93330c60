import { captureContext, rootContext, runInCopy } from "../core/context.ts";
import { StrettoError } from "../core/errors.ts";
import { runningJob } from "../core/job.ts";
import { checkJobOptions, JOB_RULES, resolveJob } from "../core/job-options.ts";
import { between, check, checkOptions, ofType, oneOf, type Rule } from "../core/options.ts";
import { HOOKS, type RunnerHooks } from "../core/runner.ts";
import { createTurn } from "../core/turn.ts";
import { callBack } from "./alarms.ts";
import { createEngine } from "./engine.ts";
import { ScheduledJob } from "./job.ts";
import { createKeys, liveTurn } from "./keys.ts";
import { createSection } from "./locks.ts";
import { machine } from "./machine.ts";
import { explain } from "./overrun.ts";
import type { Alarm, Host, RunOptions, Scheduler, SchedulerOptions } from "./types.ts";

type AnyFunction = (...args: never[]) => unknown;

const NO_ARGUMENTS: readonly never[] = [];

function nativeHost(): Host {
  const clock = performance;
  let next: () => void;
  const turn = createTurn(() => next());
  return {
    // In Chromium, looking up the global `performance` takes longer than `now()` does, so `clock` keeps it.
    now: () => clock.now(),
    turn(callback) {
      next = callback;
      turn();
    },
    timer(callback, ms) {
      const timer = setTimeout(callback, Math.min(Math.ceil(ms), 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
  };
}

/**
 * Makes a scheduler for this thread. It starts when it is given a job, and holds nothing open while it has none.
 *
 * @example
 * import { createScheduler } from "stretto/scheduler";
 * const scheduler = createScheduler({ policy: "edf" });
 * const hits = await scheduler.run(search, [index, query], { deadline: 100, signal });
 */
export function createScheduler(options: SchedulerOptions = {}): Scheduler {
  const aFunction = ofType("function");
  const aList: Rule = ["an array", Array.isArray];
  const aKey: Rule = [
    "a string, a number, a symbol or an object",
    (value) => value !== null && typeof value !== "boolean",
  ];
  const runRules = { ...JOB_RULES, budget: between(1, 2 ** 30), key: aKey };
  checkOptions(options, {
    policy: oneOf("edf", "fp", "fifo"),
    slice: between(0),
    round: between(0),
    onOverrun: aFunction,
    host: [
      "an object with now, turn and timer",
      (value) => ["now", "turn", "timer"].every((name) => typeof Object(value)[name] === "function"),
    ],
  });
  const host = options.host ?? nativeHost();
  const clock = (): number => host.now();
  let closedError: StrettoError | undefined;
  let closed: Promise<void> | undefined;

  const takeTurn = createKeys();
  const engine = createEngine(host, options, {
    isWatched: () => !!scheduler.onOverrun,
    overran({ label, compiled }, slice) {
      engine.ledger.totals.overruns++;
      if (scheduler.onOverrun) callBack(host, scheduler.onOverrun, explain(label, compiled, slice));
    },
  });

  function checkJob(fn: unknown, jobOptions: RunOptions | undefined): void {
    check("The job", fn, aFunction);
    if (jobOptions !== undefined) checkJobOptions(jobOptions, runRules);
  }

  function submit(
    fn: unknown,
    receiver: unknown,
    args: unknown,
    jobOptions?: RunOptions,
    isHandler = false,
  ): Promise<never> {
    try {
      if (typeof fn !== "function" || jobOptions !== undefined) checkJob(fn, jobOptions);
      if (args !== NO_ARGUMENTS) check("args", args, aList);
      if (closedError) throw closedError;
      const parent = runningJob();
      const terms = resolveJob(jobOptions, parent, clock);
      const job = new ScheduledJob(engine, fn as AnyFunction, receiver, args as unknown[]);
      job.isHandler = isHandler;
      // A link's handler serves another thread, so it must not inherit the async context that happens to be current.
      job.context = isHandler ? runInCopy(rootContext, captureContext, undefined) : captureContext();
      job.turn = liveTurn(engine.running?.job.turn);
      if (jobOptions?.budget) {
        job.points = Math.ceil(jobOptions.budget);
        job.fixedBudget = true;
      }
      engine.ledger.totals.pending++;
      if (terms) job.bind(terms, jobOptions?.signal ? undefined : parent);
      if (jobOptions?.key !== undefined && !job.stopped) waitForKey(job, jobOptions.key);
      else if (!job.stopped) engine.enqueue(job.root);
      return job.promise as Promise<never>;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  function waitForKey(job: ScheduledJob, key: unknown): void {
    engine.waiting.add(job);
    job.hasKey = true;
    job.turn = takeTurn(key, job.turn, () => engine.enqueue(job.root));
  }

  function alarm(ms: number, periodic: boolean, callback: (plannedAt: number) => unknown): Alarm {
    check("ms", ms, between(periodic ? 0.01 : 0));
    check("The callback", callback, aFunction);
    if (closedError) throw closedError;
    const context = captureContext();
    return engine.alarms.add(host.now() + ms, periodic ? ms : 0, (at) => runInCopy(context, callback, undefined, at));
  }

  const scheduler: Scheduler = {
    run: (fn: unknown, args: unknown = NO_ARGUMENTS, jobOptions?: RunOptions) =>
      submit(fn, undefined, args, jobOptions),
    wrap(fn, jobOptions) {
      checkJob(fn, jobOptions);
      return function (this: unknown, ...args) {
        return submit(fn, this, args, jobOptions);
      };
    },
    after: (ms, callback) => alarm(ms, false, callback),
    every: (ms, callback) => alarm(ms, true, callback),
    now: clock,
    critical: createSection(engine),
    resource(resourceOptions) {
      checkOptions(resourceOptions, { ceiling: JOB_RULES.priority });
      const { ceiling } = resourceOptions;
      check("ceiling", ceiling, JOB_RULES.priority);
      return { ceiling, use: createSection(engine, ceiling) };
    },
    onOverrun: options.onOverrun,
    stats: engine.ledger.stats,
    trace: engine.ledger.trace,
    close() {
      // Set before any abort, whose listeners may call this again.
      if (closed) return closed;
      closed = new Promise((resolve) => {
        engine.drained = resolve;
      });
      closedError = new StrettoError("CLOSED", "The scheduler was closed. Make a new one.");
      engine.alarms.clear();
      const jobs = [engine.running, ...engine.ready.all()].map((strand) => strand?.job);
      for (const job of [...jobs, ...engine.waiting]) job?.cancel(closedError);
      if (engine.ledger.totals.pending === 0) engine.drained?.();
      return closed;
    },
  };
  const hooks: RunnerHooks = {
    inlets: engine.inlets,
    machine,
    runHandler: (fn, args, jobOptions) => submit(fn, undefined, args, jobOptions, true),
  };
  return Object.assign(scheduler, { [HOOKS]: hooks });
}

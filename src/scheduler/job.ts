import type { Context } from "../core/context.ts";
import { ActiveJob } from "../core/job.ts";
import { type JobTerms, watchTerms } from "../core/job-options.ts";
import type { EngineState } from "./engine-state.ts";
import type { Turn } from "./keys.ts";
import { type Frame, isThenable, type Mode } from "./machine.ts";
import { Strand } from "./strand.ts";
import type { Alarm } from "./types.ts";

export type Engine = EngineState<ScheduledJob>;
export type JobStrand = Strand<ScheduledJob>;

/** The budget that a job starts with: the cost of one iteration of the most expensive kind of compiled loop. */
const FIRST_BUDGET = 32;

/**
 * The aborts that are on their way from jobs to the jobs that inherit their signals. If each abort called the next, a
 * long line of nested jobs would overflow the stack. So the outermost call of `passDown` runs them all from this list.
 */
const passing: Array<() => void> = [];

function passDown(abort: () => void): void {
  if (passing.push(abort) > 1) return;
  try {
    for (const next of passing) next();
  } finally {
    passing.length = 0;
  }
}

/** A job from its submission until it has settled and its last strand has ended. */
export class ScheduledJob extends ActiveJob {
  declare readonly engine: Engine;
  declare readonly fn: (...args: never[]) => unknown;
  declare readonly receiver: unknown;
  declare readonly args: readonly unknown[];
  readonly root: JobStrand = new Strand<ScheduledJob>(this, undefined);
  declare readonly submittedAt: number;
  /** The async context that each of its slices runs in. */
  context: Context | undefined = undefined;
  /** Its own turn with a key, or else that of the nearest job that it was submitted inside. */
  turn: Turn | undefined = undefined;
  hasKey = false;
  /** Its budget. A job can be passed to `run` as options, where a field named `budget` would be read as that option. */
  points: number = FIRST_BUDGET;
  fixedBudget = false;
  compiled = false;
  /** Whether it is a link's handler. As after a `message` event, the microtasks that are due run before it starts. */
  isHandler = false;
  /** Whether it was aborted and `unwind` has yet to act. That is put off while the job is running or in a section. */
  mustUnwind = false;
  /** How many of its strands are ready or running. */
  active = 0;
  /** Whether it was aborted. Unlike `aborted`, this does not look at the clock. */
  stopped = false;
  declare readonly promise: Promise<unknown>;
  /** Undefined once the job has settled. */
  #resolve: ((value: unknown) => void) | undefined;
  #reject!: (error: unknown) => void;
  /** The strands of its async functions, ready or waiting. */
  #others: Set<JobStrand> | undefined;
  #expire: (() => void) | undefined;
  #expiry: Alarm | undefined;
  /**
   * The signal at the top of its line of inheritance. A job that has finished no longer passes aborts on, and the jobs
   * that it submitted may outlive it. So each of those watches this signal as well as its parent's.
   */
  source: AbortSignal | undefined;
  #watches: Array<(() => void) | undefined> | undefined;

  constructor(engine: Engine, fn: (...args: never[]) => unknown, receiver: unknown, args: readonly unknown[]) {
    super();
    this.engine = engine;
    this.fn = fn;
    this.receiver = receiver;
    this.args = args;
    this.submittedAt = engine.host.now();
    this.promise = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    // Even with no options, the jobs that it submits must end when it is aborted.
    this.hasTerms = true;
  }

  /** How errors and traces name it. */
  get label(): string {
    return this.name ?? (this.fn.name || "anonymous");
  }

  /** Takes on the job's options. `parent` is the job whose signal it inherits, if it does. */
  bind(terms: JobTerms, parent: ActiveJob | undefined): void {
    this.deadlineAt = terms.deadlineAt;
    this.priority = terms.priority;
    this.expiresAt = terms.expiresAt;
    this.name = terms.name;
    // The callbacks below must not capture `parent`. Otherwise a job that keeps resubmitting itself would keep every
    // earlier job in memory.
    const inherited = !!parent;
    const end = (reason: unknown, hasExpired: boolean): void => {
      // The clock may read exactly the deadline, which the ledger would count as on time. This makes it count a miss.
      if (hasExpired && terms.firm) this.deadlineAt = -Infinity;
      if (inherited && !hasExpired) passDown(() => this.cancel(reason));
      else this.abort(reason);
    };
    const setAlarm = (at: number, expire: () => void): (() => void) => {
      this.#expire = expire;
      this.#expiry = this.engine.alarms.add(at, 0, expire);
      return this.#expiry.cancel;
    };
    this.source = terms.signal && ((parent as Partial<ScheduledJob> | undefined)?.source ?? terms.signal);
    this.#watches = [watchTerms(terms, this.label, end, setAlarm)];
    if (this.stopped || this.source === terms.signal) return;
    this.#watches.push(watchTerms({ ...terms, signal: this.source, expiresAt: Infinity }, this.label, end));
  }

  /** Aborts it along with its parent or its scheduler. Nobody may be left to catch that, so it counts as handled. */
  cancel(reason: unknown): void {
    this.promise.catch(() => {});
    this.abort(reason);
  }

  protected override refresh(): void {
    if (this.#expire && this.engine.host.now() > this.expiresAt) this.#expire();
  }

  override remaining(): number {
    return Math.min(this.deadlineAt, this.expiresAt) - this.engine.host.now();
  }

  override abort(reason?: unknown): void {
    if (this.stopped) return;
    this.stopped = this.mustUnwind = true;
    super.abort(reason);
    if (this.engine.running?.job === this) this.engine.reconsider();
    else this.unwind();
  }

  /** Whether it is in a critical section, or holds a resource. */
  get isInSection(): boolean {
    return this.engine.holds.some(({ strand }) => strand.job === this);
  }

  /** Has every strand that has started run its `finally` blocks. A section runs to its end first. */
  unwind(): void {
    if (this.isInSection) return;
    this.mustUnwind = false;
    for (const strand of [this.root, ...(this.#others ?? [])]) {
      if (strand.index >= 0) this.active--;
      this.engine.ready.remove(strand);
      strand.doom();
      if (strand.doomed > 0) this.engine.enqueue(strand);
    }
    this.#tidy();
  }

  /** Has a frame go on in a strand of its own once a promise has settled. */
  pause(frame: Frame, promise: unknown): void {
    const strand = new Strand<ScheduledJob>(this, [frame]);
    this.#await(promise, (mode, value) => {
      // If the job was aborted during the wait, `unwind` has queued this strand already, or it has even ended.
      if (strand.index >= 0 || !strand.frames?.length) return;
      strand.mode = mode;
      strand.value = value;
      this.engine.enqueue(strand, this.engine.waiting.size === 1 && this.#others?.size === 1);
    });
    this.#others ??= new Set();
    this.#others.add(strand);
    this.engine.waiting.add(this);
  }

  /** One of its strands has ended. */
  ended(strand: JobStrand): void {
    this.active--;
    if (strand === this.root) this.conclude(strand.mode === "next", strand.value);
    else this.#others?.delete(strand);
    this.#tidy();
  }

  /** The job's function has returned or thrown. A promise is waited for. */
  conclude(returned: boolean, value: unknown): void {
    let waits: boolean;
    try {
      waits = returned && isThenable(value);
    } catch (error) {
      this.conclude(false, error);
      return;
    }
    if (!waits) {
      // A result that comes too late is dropped, even if nothing could preempt the job.
      if (!this.aborted) this.#settle(returned, value);
      return;
    }
    if (this.#resolve) this.engine.waiting.add(this);
    this.#await(value, (mode, outcome) => {
      this.conclude(mode === "next", outcome);
      this.#tidy();
    });
  }

  #await(promise: unknown, then: (mode: Mode, value: unknown) => void): void {
    this.engine.owesTurn = true;
    // Reading a promise's `then` or `constructor` can throw. A real `await` turns that into a rejection.
    (async () => {
      let mode: Mode = "next";
      let value: unknown;
      try {
        value = await promise;
      } catch (error) {
        mode = "throw";
        value = error;
      }
      then(mode, value);
    })();
  }

  #settle(returned: boolean, value: unknown): void {
    const resolve = this.#resolve;
    if (!resolve) return;
    this.#resolve = undefined;
    this.expiresAt = Infinity;
    this.#expiry?.cancel();
    const { engine } = this;
    engine.owesTurn = true;
    engine.ledger.settled(this, returned, engine.now());
    if (this.hasKey) this.turn?.end?.();
    if (engine.ledger.totals.pending === 0) engine.drained?.();
    if (returned) resolve(value);
    else this.#reject(value);
  }

  /** An aborted job rejects once its `finally` blocks have run as far as they can without waiting. */
  #tidy(): void {
    if (this.active > 0 || this.mustUnwind) return;
    if (this.stopped) this.#settle(false, this.signal.reason);
    if (this.#resolve || this.#others?.size) return;
    if (this.#watches) for (const stopWatching of this.#watches) stopWatching?.();
    if (this.engine.waiting.size > 0) this.engine.waiting.delete(this);
  }
}

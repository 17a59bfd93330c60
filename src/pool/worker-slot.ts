import { StrettoError } from "../core/errors.ts";
import { badOption } from "../core/options.ts";
import { soon } from "../core/platform.ts";
import { after, realNow } from "../core/timers.ts";
import { open, present } from "../link/link.ts";
import type { Link } from "../link/types.ts";
import type { AnyEndpoint } from "../transport/endpoint.ts";
import { linkClosed, workerFailed } from "../transport/liveness.ts";
import { CLAIMS, PoolWorker, type Task, type WorkerEvents } from "./pool-worker.ts";
import type { Settings } from "./settings.ts";
import { TaskQueue } from "./task-queue.ts";

/** After this many workers in a row have failed to start, a slot is down: its calls reject, and do not wait. */
const MAX_STARTS = 3;
/**
 * A worker that dies within this long (ms) of being ready, before any call, counts as a failed start. Otherwise a
 * script that always crashes just after its start would be restarted for ever, with no pause.
 */
const PROBATION = 1000;
/** A slot that is down tries again after this long (ms), and then after twice as long each time, up to a cap. */
const FIRST_BACK_OFF = 100;
const MAX_BACK_OFF = 2000;

/** What a slot tells its pool. */
export interface SlotEvents extends WorkerEvents {
  /** Its worker has become ready. */
  slotReady(slot: WorkerSlot): void;
  /** Its worker has died or has failed to start. `worker` is undefined if `spawn` threw, or no link could be opened. */
  slotFailed(slot: WorkerSlot, error: StrettoError, worker: PoolWorker | undefined): void;
}

/** A place in a pool, which one worker after another fills. Keys belong to slots, and so outlast workers. */
export class WorkerSlot {
  /** The tasks that only this slot may run. */
  readonly queue: TaskQueue<Task> = new TaskQueue();
  worker: PoolWorker | undefined = undefined;
  /** Why it is down. It stays set until a later worker is ready. */
  error: StrettoError | undefined = undefined;
  hasBeenReady = false;
  /** The links that have not ended yet, also of workers that have left. */
  readonly closing: Set<Promise<unknown>> = new Set();
  readonly #settings: Settings;
  readonly #events: SlotEvents;
  #failures = 0;
  /** Whether the app's `spawn` function is running. It may call the pool, or close it. */
  #isSpawning = false;
  #isClosed = false;
  #cancelRetry: (() => void) | undefined;

  constructor(settings: Settings, events: SlotEvents) {
    this.#settings = settings;
    this.#events = events;
  }

  get canStart(): boolean {
    return !this.worker && !this.error && !this.#isSpawning;
  }

  /** How many more calls could be under way here, also if its worker has yet to start. */
  get room(): number {
    const { worker } = this;
    const held = worker?.attempts.length ?? 0;
    // A worker that is about to retire or be killed takes no call, and is replaced only when its own have ended.
    if (this.error || (held > 0 && !worker?.canTake)) return 0;
    return Math.max(this.#settings.callsPerWorker - held, 0);
  }

  /** Whether its latest worker failed to start, and none has been ready since. */
  get isFailing(): boolean {
    return this.#failures > 0 && !this.worker?.isUp;
  }

  /** Starts a worker. Never throws, and never calls the pool back before it has returned. */
  start(): void {
    let thread: AnyEndpoint | undefined;
    try {
      thread = this.#spawn();
      if (!thread?.postMessage || !thread.terminate) throw badOption("The pool's function must return a new Worker.");
      if (this.#isClosed) throw this.error;
      const session = open(thread, this.#settings.linkOptions);
      const worker = new PoolWorker(session, this.#events, this.#settings);
      const { closed } = session.shutdown;
      present(session);
      this.worker = worker;
      this.closing.add(closed);
      closed.then((error) => {
        this.closing.delete(closed);
        this.lost(worker, error);
      });
      this.#prepare(worker);
    } catch (cause) {
      // `spawn` threw, or gave no usable worker. An immediate retry would fail alike, so the slot goes down at once.
      thread?.terminate?.();
      if (this.#isClosed) return;
      const error = startFailed(cause);
      this.#failures = Math.max(this.#failures + 1, MAX_STARTS);
      this.error = error;
      soon(() => this.#events.slotFailed(this, error, undefined));
    }
  }

  /** If the slot is down, has it start a worker after a pause. The pause does not keep Node alive. */
  retryLater(): void {
    if (!this.error || this.worker || this.#cancelRetry) return;
    const ms = Math.min(FIRST_BACK_OFF * 2 ** (this.#failures - MAX_STARTS), MAX_BACK_OFF);
    const retry = (): void => {
      this.#cancelRetry = undefined;
      this.start();
    };
    // The slots of many pools may have failed together, and must not all come back to one database together.
    this.#cancelRetry = after(ms * (1 - Math.random() / 2), retry, false);
  }

  /** Takes the slot down for good. */
  close(reason: StrettoError): void {
    this.#isClosed = true;
    this.error = reason;
  }

  /** Takes the worker out of the slot without counting a failure, returns it, and stops any retry. */
  vacate(): PoolWorker | undefined {
    const { worker } = this;
    this.#cancelRetry?.();
    this.worker = undefined;
    if (worker?.used) this.#failures = 0;
    return worker;
  }

  /** A worker's link has ended, or its `setup` has thrown. Safe to call again. */
  lost(worker: PoolWorker, cause: unknown): void {
    if (this.worker !== worker) return;
    this.worker = undefined;
    const hadStarted = worker.used || realNow() - (worker.readyAt ?? Infinity) > PROBATION;
    const error = worker.readyAt === undefined ? startFailed(cause) : asDeath(cause as StrettoError);
    this.#failures = hadStarted ? 0 : this.#failures + 1;
    if (this.#failures >= MAX_STARTS) this.error = startFailed(cause);
    this.#events.slotFailed(this, error, worker);
  }

  #spawn(): AnyEndpoint {
    this.#isSpawning = true;
    try {
      return this.#settings.spawn() as AnyEndpoint;
    } finally {
      this.#isSpawning = false;
    }
  }

  async #prepare(worker: PoolWorker): Promise<void> {
    const { session } = worker;
    const { setup, hookTimeout } = this.#settings;
    // While the slot is down, its calls reject and do not wait for this worker. So its start must not keep Node alive.
    const isAwaited = !this.error;
    let cancelTimer: (() => void) | undefined;
    session.isInBackground = !isAwaited;
    try {
      session.startup.expectPeer();
      await (isAwaited ? session.awaitReady() : session.startup.ready);
      if (session.channel.transport === "shared") worker.claims = new Int32Array(new SharedArrayBuffer(4 * CLAIMS));
      const giveUp = (): void =>
        session.shutdown.finish(
          new StrettoError("TIMEOUT", `A worker's setup took over ${hookTimeout} ms. Raise startTimeout.`),
        );
      cancelTimer = after(hookTimeout, giveUp, isAwaited);
      worker.hasScheduler = await worker.join();
      if (setup) await Promise.race([setup(session.status.link as Link<never>), session.shutdown.closed]);
      if (session.status.endError) throw session.status.endError;
      worker.readyAt = worker.changedAt = realNow();
      session.isInBackground = false;
      if (this.worker !== worker) return;
      this.hasBeenReady = true;
      this.error = undefined;
      this.#events.slotReady(this);
    } catch (error) {
      this.lost(worker, error);
      if (isAwaited) session.shutdown.close(linkClosed());
      else session.shutdown.finish(linkClosed());
    } finally {
      cancelTimer?.();
    }
  }
}

/** The error for a worker whose link has ended, though the pool did not end it. */
export function asDeath(error: StrettoError): StrettoError {
  return error.code === "WORKER_FAILED" ? error : workerFailed("ended its link", error);
}

function startFailed(cause: unknown): StrettoError {
  const detail = (cause as Error | undefined)?.message ?? String(cause);
  return new StrettoError("WORKER_FAILED", `The pool cannot start a worker: ${detail}`, { cause });
}

import { StrettoError } from "../core/errors.ts";
import { after, realNow } from "../core/timers.ts";
import type { PoolWorker, WorkerEvents } from "./pool-worker.ts";
import { ReaderWatch, tearDown, waitForAborted } from "./retirement.ts";
import type { Settings } from "./settings.ts";
import type { Statistics } from "./statistics.ts";
import { WorkerSlot } from "./worker-slot.ts";

/** What the workers tell the rest of their pool. */
export interface WorkerSetEvents extends WorkerEvents {
  /** A slot's worker has come or gone, or the slot has gone down or come back. */
  slotChanged(slot: WorkerSlot): void;
}

/** Keeps a pool's slots filled: at least `minSize` of them, and the others while they are in use. */
export class WorkerSet {
  readonly slots: WorkerSlot[];
  readonly ready: Promise<void>;
  /** The workers that have left their slots, and are finishing their streams or their `teardown`. */
  readonly retiring: Set<PoolWorker> = new Set();
  /** Whether any worker has ever been ready. Until then, a slot that goes down stays down. */
  hasStarted = false;
  readonly #settings: Settings;
  readonly #events: WorkerSetEvents;
  readonly #statistics: Statistics;
  #resolveReady!: () => void;
  #rejectReady!: (error: unknown) => void;
  #cancelSweep: (() => void) | undefined;
  #isClosing = false;
  readonly #readers = new ReaderWatch(this.retiring);

  constructor(settings: Settings, events: WorkerSetEvents, statistics: Statistics) {
    const slotEvents = {
      ...events,
      slotReady: (slot: WorkerSlot) => this.#slotReady(slot),
      slotFailed: this.#slotFailed.bind(this),
    };
    this.slots = Array.from({ length: settings.size }, () => new WorkerSlot(settings, slotEvents));
    this.#settings = settings;
    this.#events = events;
    this.#statistics = statistics;
    this.ready = new Promise((resolve, reject) => {
      this.#resolveReady = resolve;
      this.#rejectReady = reject;
    });
    // Calls report a failed start too, so nobody is obliged to look at this.
    this.ready.catch(() => {});
    this.#fill();
  }

  /** Why no call can run, while every slot is down. */
  get error(): StrettoError | undefined {
    return this.slots.every(({ error }) => error) ? this.slots[0].error : undefined;
  }

  /** How many workers have been made, and cannot take calls yet. */
  get starting(): number {
    let starting = 0;
    for (const { worker } of this.slots) if (worker && worker.readyAt === undefined) starting++;
    return starting;
  }

  /** How many calls are under way. */
  countRunning(): number {
    let running = 0;
    for (const { worker } of this.slots)
      if (worker) running += Math.min(worker.attempts.length, this.#settings.callsPerWorker);
    return running;
  }

  /**
   * Tells the slots at once that a worker's link has ended. They would otherwise learn it only when `closed` resolves.
   */
  lost(worker: PoolWorker, cause: unknown): void {
    for (const slot of this.slots) slot.lost(worker, cause);
  }

  /** Replaces a worker that has had its `retireAfter` calls, once it has answered them. */
  replaceIfSpent(worker: PoolWorker): void {
    const slot = worker.attempts.length === 0 && worker.isSpent && this.slots.find((each) => each.worker === worker);
    if (!slot) return;
    this.#retire(slot, new StrettoError("CLOSED", "The worker has had its calls, and has retired. Raise retireAfter."));
    // The app may close the pool as soon as it has this last answer. The delay avoids starting a worker just before
    // that.
    after(0, () => this.#fill(), false);
  }

  /** Ends every worker, and resolves when they are gone. One that is still running an aborted call is killed. */
  async endAll(reason: StrettoError, force: boolean, timeout?: number): Promise<void> {
    this.#isClosing = true;
    this.#readers.beginClosing(timeout);
    this.#rejectReady(reason);
    this.#cancelSweep?.();
    for (const slot of this.slots) slot.close(reason);
    for (const slot of this.slots) this.#retire(slot, reason);
    for (const worker of this.retiring) if (force || !worker.isUp) this.#kill(worker, reason);
    // The timers that wait for streams do not keep Node alive. This one does, so that Node cannot exit in
    // mid-`close()`.
    const stopHolding = after(2 ** 30, () => {});
    await Promise.all(this.slots.flatMap(({ closing }) => [...closing]));
    stopHolding();
  }

  #kill(worker: PoolWorker, reason: StrettoError): void {
    worker.isDismissed = true;
    this.#forget(worker);
    worker.session.shutdown.finish(reason);
  }

  #forget(worker: PoolWorker): void {
    if (this.retiring.delete(worker)) this.#statistics.countLife(worker);
  }

  /** Frees a slot at once, and ends its worker after that worker's streams, stubs and `teardown`. */
  async #retire(slot: WorkerSlot, reason: StrettoError): Promise<void> {
    const worker = slot.vacate();
    if (!worker) return;
    this.retiring.add(worker);
    await this.#readers.waitUntilUnused(worker);
    if (this.#settings.teardown) await waitForAborted(worker);
    if (worker.attempts.length > 0) this.#kill(worker, reason);
    const failure = await tearDown(worker, this.#settings);
    const { status, shutdown } = worker.session;
    const death = !worker.isDismissed && status.endError?.code === "WORKER_FAILED" && status.endError;
    worker.isDismissed = true;
    this.#forget(worker);
    shutdown.close(reason);
    if (death) this.#statistics.deaths++;
    if (death || failure) this.#report((death || failure) as StrettoError, !death);
  }

  /** Tells `onWorkerError`. Without that, only a failure that nothing else would show is printed. */
  #report(error: StrettoError, isOtherwiseUnseen: boolean): void {
    const { onWorkerError } = this.#settings;
    if (onWorkerError) Promise.resolve(error).then(onWorkerError).catch(console.error);
    else if (isOtherwiseUnseen) console.error(error);
  }

  #slotReady(slot: WorkerSlot): void {
    if (!this.hasStarted) for (const each of this.slots) each.retryLater();
    this.hasStarted = true;
    this.#changed(slot);
  }

  #slotFailed(slot: WorkerSlot, error: StrettoError, worker: PoolWorker | undefined): void {
    if (this.#isClosing) return;
    if (worker) {
      this.#statistics.deaths++;
      this.#statistics.countLife(worker);
    }
    this.#report(error, false);
    if (slot.error) this.#rejectReady(slot.error);
    if (this.hasStarted) slot.retryLater();
    this.#changed(slot);
  }

  #changed(slot: WorkerSlot): void {
    this.#fill();
    this.#sweepLater(this.#settings.idleTimeout);
    this.#events.slotChanged(slot);
  }

  #fill(): void {
    const kept = this.slots.slice(0, this.#settings.minSize);
    for (const slot of kept) if (slot.canStart) slot.start();
    if (kept.every(({ hasBeenReady }) => hasBeenReady)) this.#resolveReady();
  }

  #sweepLater(ms: number): void {
    if (this.#cancelSweep || !this.slots.slice(this.#settings.minSize).some(({ worker }) => worker)) return;
    this.#cancelSweep = after(ms, () => this.#sweep(), false);
  }

  /**
   * Retires the workers that have been idle for long enough. One with a stub, or a call of its own under way, is not
   * idle.
   */
  #sweep(): void {
    const { idleTimeout, minSize } = this.#settings;
    let next = Math.max(idleTimeout, 10);
    this.#cancelSweep = undefined;
    for (const slot of this.slots.slice(minSize)) {
      const { worker } = slot;
      if (!worker?.isUp || worker.isBusy || worker.stubs > 0 || worker.session.isInUse()) continue;
      const left = worker.changedAt + idleTimeout - realNow();
      if (left > 0) next = Math.min(next, left);
      else
        this.#retire(
          slot,
          new StrettoError("CLOSED", "The worker was idle, and has retired. Raise idleTimeout or minSize."),
        );
    }
    this.#sweepLater(next);
  }
}

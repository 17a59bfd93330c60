import { StrettoError } from "../core/errors.ts";
import { badOption } from "../core/options.ts";
import { after, now } from "../core/platform.ts";
import { open, present } from "../link/link.ts";
import { DEFAULT_START_TIMEOUT, type LinkOptions } from "../link/options.ts";
import type { Link } from "../link/types.ts";
import { JOIN_POOL } from "../protocol.ts";
import type { AnyEndpoint } from "../transport/endpoint.ts";
import { linkClosed } from "../transport/liveness.ts";
import { CLAIMS, Member, type OnAnswer, type Task } from "./member.ts";
import { TaskQueue } from "./task-queue.ts";

/** A seat gives up after this many workers in a row have failed to start. */
const MAX_STARTS = 3;
/** A worker that dies unused within this long (ms) has failed to start too, or it could be replaced for ever. */
const PROBATION = 1000;

/** What a seat needs from its pool. */
export interface Owner {
  spawn(): unknown;
  readonly linkOptions: LinkOptions;
  setup(link: Link<never>): unknown;
  readonly onAnswer: OnAnswer;
  /** The seat's worker has become ready or has gone, or the seat has given up. */
  changed(seat: Seat, gone?: Member): void;
}

/** A place in a pool, which one worker after another fills. Keys belong to seats, and so outlast workers. */
export class Seat {
  /** The tasks that only this seat may run. */
  readonly queue: TaskQueue<Task> = new TaskQueue();
  member: Member | undefined = undefined;
  /** Why it has given up. */
  error: StrettoError | undefined = undefined;
  /** The links that have not ended yet, also of workers that have left. */
  readonly closing: Set<Promise<unknown>> = new Set();
  readonly #owner: Owner;
  #failures = 0;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  get canStart(): boolean {
    return !this.member && !this.error;
  }

  /** Starts a worker. Never throws, and never calls the owner back before it has returned. */
  start(): void {
    let worker: AnyEndpoint | undefined;
    try {
      worker = this.#owner.spawn() as AnyEndpoint;
      if (!worker?.postMessage || !worker.terminate) throw badOption("The pool's function must return a new Worker.");
      const member = new Member(open(worker, this.#owner.linkOptions), this.#owner.onAnswer);
      present(member.session);
      const { closed } = member.session.shutdown;
      this.member = member;
      this.closing.add(closed);
      closed.then((error) => {
        this.closing.delete(closed);
        this.lost(member, error);
      });
      this.#prepare(member);
    } catch (error) {
      // Nothing that throws here would do better a second time.
      worker?.terminate?.();
      this.error = startFailed(error);
      queueMicrotask(() => this.#owner.changed(this));
    }
  }

  /** Lets a worker go that has done nothing wrong. */
  release(): Member | undefined {
    const { member } = this;
    this.member = undefined;
    return member;
  }

  /** A worker's link has ended. Safe to call again. */
  lost(member: Member, cause: unknown): void {
    if (this.member !== member) return;
    this.member = undefined;
    const started = member.used || now() - (member.readyAt ?? Infinity) > PROBATION;
    this.#failures = started ? 0 : this.#failures + 1;
    if (this.#failures >= MAX_STARTS) this.error = startFailed(cause);
    this.#owner.changed(this, member);
  }

  async #prepare(member: Member): Promise<void> {
    const { session } = member;
    const limit = this.#owner.linkOptions.startTimeout ?? DEFAULT_START_TIMEOUT;
    let cancelTimer: (() => void) | undefined;
    try {
      await session.awaitReady();
      if (session.channel.transport === "shared") member.claims = new Int32Array(new SharedArrayBuffer(4 * CLAIMS));
      const tooSlow = new StrettoError("TIMEOUT", `A worker's setup took over ${limit} ms. Raise startTimeout.`);
      cancelTimer = after(limit, () => session.shutdown.finish(tooSlow));
      member.hasScheduler = (await session.outgoing.call(JOIN_POOL, [member.claims])) as boolean;
      await Promise.race([this.#owner.setup(session.status.link as Link<never>), session.shutdown.closed]);
      if (session.status.endError) throw session.status.endError;
      member.readyAt = member.changedAt = now();
      if (this.member === member) this.#owner.changed(this);
    } catch (error) {
      this.lost(member, error);
      session.shutdown.close(linkClosed());
    } finally {
      cancelTimer?.();
    }
  }
}

/** How many of the seats' workers have a call. */
export function countBusy(seats: readonly Seat[]): number {
  let busy = 0;
  for (const { member } of seats) if (member?.attempts.length) busy++;
  return busy;
}

function startFailed(cause: unknown): StrettoError {
  const detail = (cause as Error | undefined)?.message ?? String(cause);
  return new StrettoError("WORKER_FAILED", `The pool cannot start a worker: ${detail}`, { cause });
}

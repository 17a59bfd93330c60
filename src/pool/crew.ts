import { StrettoError } from "../core/errors.ts";
import { after, now } from "../core/platform.ts";
import type { Accounts } from "./accounts.ts";
import type { Member } from "./member.ts";
import { type Owner, Seat } from "./seat.ts";

/** What a crew tells its pool. */
export interface CrewOwner extends Omit<Owner, "changed"> {
  /** A worker has come or gone, or a seat has given up. */
  changed(seat: Seat): void;
}

/** Keeps a pool's seats filled: at least `minSize` of them, and the others while they are in use. */
export class Crew {
  readonly seats: Seat[];
  readonly ready: Promise<void>;
  readonly #owner: CrewOwner;
  readonly #accounts: Accounts;
  readonly #minSize: number;
  readonly #idleTimeout: number;
  #resolveReady!: () => void;
  #rejectReady!: (error: unknown) => void;
  #cancelSweep: (() => void) | undefined;
  #dismissed = false;

  constructor(owner: CrewOwner, accounts: Accounts, size: number, minSize: number, idleTimeout: number) {
    const seatOwner = { ...owner, changed: (seat: Seat, gone?: Member) => this.#changed(seat, gone) };
    this.seats = Array.from({ length: size }, () => new Seat(seatOwner));
    this.#owner = owner;
    this.#accounts = accounts;
    this.#minSize = minSize;
    this.#idleTimeout = idleTimeout;
    this.ready = new Promise((resolve, reject) => {
      this.#resolveReady = resolve;
      this.#rejectReady = reject;
    });
    // Calls report a failed start too, so nobody is obliged to look at this.
    this.ready.catch(() => {});
    this.#fill();
  }

  /** Why no call can ever run, if every seat has given up. */
  get error(): StrettoError | undefined {
    return this.seats.every(({ error }) => error) ? this.seats[0].error : undefined;
  }

  /** How many workers have been made, and cannot take calls yet. */
  get starting(): number {
    let starting = 0;
    for (const { member } of this.seats) if (member && member.readyAt === undefined) starting++;
    return starting;
  }

  /** A worker's link has ended. Its seat would hear of that too, but later. */
  lost(member: Member, cause: unknown): void {
    for (const seat of this.seats) seat.lost(member, cause);
  }

  /** Ends every worker, and resolves when they are gone. One that is still running an aborted call is not waited for. */
  async dismiss(reason: StrettoError, force: boolean): Promise<void> {
    this.#dismissed = true;
    this.#rejectReady(reason);
    this.#cancelSweep?.();
    for (const seat of this.seats) seat.error ??= reason;
    for (const seat of this.seats) {
      const member = seat.release();
      if (!member) continue;
      this.#accounts.left(member);
      if (force || !member.isUp || member.attempts.length > 0) member.session.shutdown.finish(reason);
      else member.session.shutdown.close(reason);
    }
    await Promise.all(this.seats.flatMap(({ closing }) => [...closing]));
  }

  #changed(seat: Seat, gone: Member | undefined): void {
    if (this.#dismissed) return;
    if (gone) {
      this.#accounts.deaths++;
      this.#accounts.left(gone);
    }
    if (seat.error) this.#rejectReady(seat.error);
    this.#fill();
    this.#sweepLater(this.#idleTimeout);
    this.#owner.changed(seat);
  }

  #fill(): void {
    const kept = this.seats.slice(0, this.#minSize);
    for (const seat of kept) if (seat.canStart) seat.start();
    if (kept.every(({ member }) => member?.isUp)) this.#resolveReady();
  }

  #sweepLater(ms: number): void {
    if (this.#cancelSweep || !this.seats.slice(this.#minSize).some(({ member }) => member)) return;
    this.#cancelSweep = after(ms, () => this.#sweep(), false);
  }

  /** Retires the workers that have been idle for long enough. One with a stub, or a stream or a call of its own, is not idle. */
  #sweep(): void {
    let next = Math.max(this.#idleTimeout, 10);
    this.#cancelSweep = undefined;
    for (const seat of this.seats.slice(this.#minSize)) {
      const { member } = seat;
      if (!member?.isUp || member.attempts.length > 0 || member.session.isInUse() || member.hasStubs) continue;
      const left = member.changedAt + this.#idleTimeout - now();
      if (left > 0) next = Math.min(next, left);
      else {
        seat.release();
        this.#accounts.left(member);
        member.session.shutdown.close(
          new StrettoError("CLOSED", "The worker was idle, and has retired. Raise idleTimeout or minSize."),
        );
      }
    }
    this.#sweepLater(next);
  }
}

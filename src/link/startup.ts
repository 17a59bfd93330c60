import { advice, StrettoError } from "../core/errors.ts";
import { after } from "../core/timers.ts";

/** The wait for the peer to start, and its time-out. */
export class Startup {
  isOver = false;
  /** Whether someone has asked for `ready`, and so is waiting. */
  isAwaited = false;
  readonly ready: Promise<void>;
  resolve!: () => void;
  reject!: (error: StrettoError) => void;
  readonly #timeout: number;
  readonly #giveUp: (error: StrettoError) => void;
  #cancelTimer: (() => void) | undefined;

  constructor(timeout: number, giveUp: (error: StrettoError) => void) {
    this.#timeout = timeout;
    this.#giveUp = giveUp;
    this.ready = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
    // Calls report a failed start too, so nobody is obliged to look at this.
    this.ready.catch(() => {});
  }

  /** Starts the time-out, unless it runs already or the wait is over. */
  expectPeer(): void {
    if (this.isOver || this.#cancelTimer) return;
    const ms = this.#timeout;
    const message = `The other end did not call expose() or connect() in ${ms} ms.${advice("If it is slow, raise startTimeout.")}`;
    // If this thread was busy, the timer may fire while the peer's greeting is still waiting in the event queue. So
    // wait a little longer before giving up.
    const lastChance = (): void => {
      this.#cancelTimer = after(Math.min(ms, 100), () => this.#giveUp(new StrettoError("TIMEOUT", message)), false);
    };
    this.#cancelTimer = after(ms, lastChance, false);
  }

  /** The peer has been heard, or the link has ended. */
  end(): void {
    this.isOver = true;
    this.#cancelTimer?.();
  }
}

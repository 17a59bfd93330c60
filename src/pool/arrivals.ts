import { soon } from "../core/platform.ts";

/** A call that comes within this many ms of the last call or answer is taken to come from the same event. */
const GAP = 0.01;
/** A call that comes from a new event while others are under way adds this much to the score. Any other subtracts 1. */
const STEP = 4;
const MAX_SCORE = 32;

/**
 * Detects whether the pool is used as a server uses it: calls overlap, and each comes from a separate event. Other
 * programs await one call after another, or make many in one go. A server must not spin for an answer: its next request
 * would wait meanwhile, and the spin takes a core from other work.
 */
export class Arrivals {
  /** The time of the last call or answer. */
  lastAt = 0;
  #score = 0;
  /** Whether a call has come since the last microtask checkpoint. */
  #isInRun = false;

  get areFromEvents(): boolean {
    return this.#score > 2 * STEP;
  }

  /** `overlaps` says whether other calls are under way. */
  noteCall(time: number, overlaps: boolean): void {
    const startsRun = !this.#isInRun && time - this.lastAt > GAP;
    this.lastAt = time;
    if (startsRun) {
      this.#isInRun = true;
      soon(this.#endRun);
    }
    if (startsRun && overlaps) this.#score = Math.min(this.#score + STEP, MAX_SCORE);
    else if (this.#score > 0) this.#score--;
  }

  readonly #endRun = (): void => {
    this.#isInRun = false;
  };
}

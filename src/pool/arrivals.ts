import { soon } from "../core/platform.ts";

/** A call that comes sooner than this after the last call or answer (ms) is of the same run of code. */
const GAP = 0.01;
/** Each call from an event of its own adds this much to the score, and each other call takes 1 away. */
const STEP = 4;
const MAX_SCORE = 32;

/**
 * Tells a server's calls, which overlap but come each from an event of its own, from a program's chains and bursts. A server
 * must not spin for an answer: its next request would wait meanwhile, and the spin takes a core from its clients' work.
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

import { coreCount } from "../core/platform.ts";

/** How a thread waits for its peer: spin while that pays, never spin, or spin for up to 50 ms. */
export type WaitMode = "auto" | "park" | "spin";

/**
 * How long a spin lasts (ms). It must be longer than waking a thread takes. Otherwise an end that has woken its peer
 * would be asleep again before the answer came, and both would have to be woken for every call.
 */
const WINDOW = 0.25;
const LONG_WINDOW = 50;
/** A spin also ends after this many looks at the clock for each ms that it may last, in case the clock is frozen. */
const LOOKS_PER_MS = 200;
/**
 * A miss is a spin during which nothing arrives. This many in a row have no effect, since even where spinning pays, the
 * first wait after a pause and the last wait of a burst of calls miss.
 */
const FREE_MISSES = 2;
const MAX_SKIPPED_WAITS = 64;

/** How many times to poll between two looks at the clock. */
export const POLLS_PER_LOOK = 4096;

/**
 * Decides whether and for how long to poll before sleeping. After each miss in a row beyond `FREE_MISSES`, twice as
 * many waits go without a spin, and one spin that succeeds resets the count. So it all but stops on a busy machine and
 * for calls that are long or come alone, and still notices when spinning would pay again.
 */
export class Spinner {
  /** When the spin that is under way ends, or 0 between spins. */
  until = 0;
  readonly #mode: WaitMode;
  /** In ms. Worked out at the first wait, since counting cores is slow. */
  spinTime = -1;
  #looks = 0;
  #misses = 0;
  waitsToSkip = 0;

  constructor(mode: WaitMode) {
    this.#mode = mode;
  }

  /** Returns true, and counts the wait as skipped, if the next wait is to go without a spin. */
  skips(): boolean {
    if (this.waitsToSkip > 0) {
      this.waitsToSkip--;
      return true;
    }
    if (this.spinTime < 0) {
      this.spinTime = this.#mode === "spin" ? LONG_WINDOW : this.#mode === "auto" && coreCount() > 1 ? WINDOW : 0;
    }
    return this.spinTime === 0;
  }

  /** Begins a wait, or goes on with one. Returns whether to poll some more. */
  goesOn(time: number): boolean {
    if (this.until === 0) {
      if (this.skips()) return false;
      this.until = time + this.spinTime;
      this.#looks = 0;
    } else if (time > this.until || ++this.#looks > this.spinTime * LOOKS_PER_MS) this.#miss();
    return this.until !== 0;
  }

  /**
   * Ends a spin, because something arrived. If `time` is past the spin's end, this thread had lost its core while it
   * spun, and that counts as a miss.
   */
  arrived(time: number): void {
    if (this.until === 0) return;
    if (time > this.until) this.#miss();
    else this.until = this.#misses = 0;
  }

  #miss(): void {
    this.until = 0;
    this.#misses++;
    if (this.#mode === "auto" && this.#misses > FREE_MISSES) {
      this.waitsToSkip = Math.min(2 ** (this.#misses - FREE_MISSES), MAX_SKIPPED_WAITS);
    }
  }
}

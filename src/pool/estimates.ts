/** The most work to send ahead to one worker, in ms: enough to hide a round trip, and little to wait behind. */
export const AHEAD = 2;

/** Without shared memory, a method counts as short only if no recent call of it took this long (ms). */
const WORST_SHORT = 5;
const MAX_METHODS = 1024;

interface Estimate {
  typical: number;
  worst: number;
}

/** How long each method's calls take. */
export class Estimates {
  readonly #methods = new Map<string, Estimate>();
  #lastName: string | undefined = undefined;
  #last: Estimate | undefined = undefined;

  add(name: string, ms: number): void {
    const known = this.#find(name);
    if (known) {
      // Capped, so that a rare long call does not stop the pipelining of all the short ones.
      known.typical += (Math.min(ms, AHEAD) - known.typical) / 16;
      known.worst = Math.max(ms, known.worst * 0.999);
    } else if (this.#methods.size < MAX_METHODS) this.#methods.set(name, { typical: Math.min(ms, AHEAD), worst: ms });
  }

  /**
   * How long a call is likely to take, in ms, and `AHEAD` at most. Without shared memory a call cannot be taken back
   * from behind a slow one, so a method that has lately had a slow call counts as `AHEAD`.
   */
  of(name: string, canTakeBack: boolean): number {
    const known = this.#find(name);
    return known && (canTakeBack || known.worst < WORST_SHORT) ? known.typical : AHEAD;
  }

  /**
   * Caches the last look-up: each call needs its estimate several times, and most are of the same method as the last.
   */
  #find(name: string): Estimate | undefined {
    if (name !== this.#lastName || !this.#last) {
      this.#lastName = name;
      this.#last = this.#methods.get(name);
    }
    return this.#last;
  }
}

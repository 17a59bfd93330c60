import { allocate, FIRST, open, SECOND, SIZE, Structure, update } from "./structure.ts";
import { block, park, wake } from "./waiting.ts";

/*
 * FIRST has the count of waiting parties in its low 12 bits, and the round, which wraps, above them. Any thread may
 * update it. As both are in one word, a party either withdraws from a round or passes with it, never both.
 */
const WAITING = 0xfff;

/*
 * A round ends when all parties have arrived, and also at a `reset`, so the round number cannot tell a party which
 * happened. These two words count the resets that have begun and that have finished, and only `reset` writes them. A
 * party reads RESETS_FINISHED before it arrives, and RESETS_BEGUN as it leaves. If the two are equal, no reset ran in
 * between.
 */
const RESETS_BEGUN = SECOND;
const RESETS_FINISHED = SECOND + 1;

/** A meeting point: each party waits until all have arrived, and then it is ready for the next round. */
export class Barrier extends Structure {
  readonly #words: Int32Array;

  /** Makes a barrier for up to 4,096 parties. */
  constructor(parties: number);
  constructor(parties: number, words = allocate("Barrier", parties)) {
    super(words);
    this.#words = words;
  }

  /** Opens the `buffer` of a barrier. Throws `BAD_OPTION` for any other. */
  static from(buffer: SharedArrayBuffer): Barrier {
    return Reflect.construct(Barrier, [0, open(buffer, "Barrier")]);
  }

  /**
   * Blocks until all parties have arrived. If `timeout` ms pass first, or `reset` is called, it withdraws this one and
   * returns false.
   */
  wait(timeout?: number): boolean {
    const [attempt, leave] = party(this.#words);
    block(this.#words, attempt, timeout, "wait");
    return leave();
  }

  /** Like `wait`, without blocking the thread. */
  async waitAsync(timeout?: number): Promise<boolean> {
    const [attempt, leave] = party(this.#words);
    await park(this.#words, attempt, timeout);
    return leave();
  }

  /**
   * Forgets the parties that have arrived, such as one that has died since. The waits that are under way return false.
   * So may a wait whose round was complete, if it has not returned yet and another party has arrived since.
   * With no arrivals to forget, it does nothing.
   */
  reset(): void {
    const words = this.#words;
    // If no party waits, do nothing. Parties of the last round may not have woken yet, and counting a reset would make
    // their waits return false.
    if (Atomics.load(words, FIRST) & WAITING) {
      Atomics.add(words, RESETS_BEGUN, 1);
      update(words, (state) => (state | WAITING) + 1);
      Atomics.add(words, RESETS_FINISHED, 1);
      wake(words);
    }
  }
}

/**
 * The two functions behind one wait. The first call of `attempt` counts the party as arrived, so a wait that throws on
 * its arguments has not arrived. Each call returns whether the wait is over. `leave` withdraws the party if its round
 * is still open, and returns whether all parties met.
 */
function party(words: Int32Array): [attempt: () => boolean, leave: () => boolean] {
  const resets = Atomics.load(words, RESETS_FINISHED);
  const wasReset = (): boolean => Atomics.load(words, RESETS_BEGUN) !== resets;
  let arrival: number | undefined;
  const passed = (state: number): boolean => (state | WAITING) !== ((arrival as number) | WAITING);
  const isLast = (state: number): boolean => (state & WAITING) + 1 === words[SIZE];
  const attempt = (): boolean => {
    if (arrival !== undefined) return passed(Atomics.load(words, FIRST));
    arrival = update(words, (state) => (isLast(state) ? state | WAITING : state) + 1);
    if (isLast(arrival)) wake(words);
    // If a reset overlaps this arrival, `leave` will return false however the round ends, so do not wait.
    return isLast(arrival) || wasReset();
  };
  return [attempt, () => passed(update(words, (state) => (passed(state) ? state : state - 1))) && !wasReset()];
}

import type { Method } from "../../src/lab/measure/index.ts";
import { coreCount } from "../../src/lab/plan/cores.ts";

// One ring of slots, each holding a, b and their sum. Each counter and flag has a cache line and one writer.
const SLOTS = 1024;
/** Requests written. By the parent. */
const ASKED = 0;
/** Requests answered. By the worker. */
const ANSWERED = 32;
/** The word this far after a counter is 1 while the counter's reader sleeps. By that reader. */
const ASLEEP = 16;
const HEADER_WORDS = 64;

function views(memory: SharedArrayBuffer): { words: Int32Array; slots: Float64Array } {
  return { words: new Int32Array(memory, 0, HEADER_WORDS), slots: new Float64Array(memory, HEADER_WORDS * 4) };
}

/** How often to look before sleeping. On one core, looking only keeps the other thread from running. */
function spinLimit(): number {
  return coreCount() > 1 ? 10_000 : 0;
}

function changes(words: Int32Array, counter: number, seen: number, spins: number): boolean {
  for (let i = 0; i <= spins; i++) if (Atomics.load(words, counter) !== seen) return true;
  return false;
}

function publish(words: Int32Array, counter: number, value: number): void {
  Atomics.store(words, counter, value);
  if (Atomics.load(words, counter + ASLEEP) === 1) Atomics.notify(words, counter);
}

function caller(memory: SharedArrayBuffer): (pair: number[]) => Promise<number> {
  const { words, slots } = views(memory);
  const spins = spinLimit();
  const waiting: ((sum: number) => void)[] = new Array(SLOTS).fill(() => {});
  let asked = 0;
  let read = 0;

  function collect(): void {
    while (read !== asked) {
      if (!changes(words, ANSWERED, read, spins)) {
        Atomics.store(words, ANSWERED + ASLEEP, 1);
        Promise.resolve(Atomics.waitAsync(words, ANSWERED, read).value).then(() => {
          Atomics.store(words, ANSWERED + ASLEEP, 0);
          collect();
        });
        return;
      }
      for (const answered = Atomics.load(words, ANSWERED); read !== answered; read = (read + 1) | 0) {
        const slot = read & (SLOTS - 1);
        waiting[slot](slots[slot * 3 + 2]);
      }
    }
  }

  const soon = Promise.resolve();
  return (pair) =>
    new Promise((resolve) => {
      if (((asked - read) | 0) === SLOTS) throw new Error(`The bare ring holds only ${SLOTS} calls.`);
      if (asked === read) soon.then(collect);
      const slot = asked & (SLOTS - 1);
      slots[slot * 3] = pair[0];
      slots[slot * 3 + 1] = pair[1];
      waiting[slot] = resolve;
      asked = (asked + 1) | 0;
      publish(words, ASKED, asked);
    });
}

function answerForever(memory: SharedArrayBuffer): void {
  const { words, slots } = views(memory);
  const spins = spinLimit();
  for (let answered = 0; ; ) {
    while (!changes(words, ASKED, answered, spins)) {
      Atomics.store(words, ASKED + ASLEEP, 1);
      Atomics.wait(words, ASKED, answered);
      Atomics.store(words, ASKED + ASLEEP, 0);
    }
    for (const asked = Atomics.load(words, ASKED); answered !== asked; answered = (answered + 1) | 0) {
      const at = (answered & (SLOTS - 1)) * 3;
      slots[at + 2] = slots[at] + slots[at + 1];
    }
    publish(words, ANSWERED, answered);
  }
}

/** The floor: a promise over shared memory that can only add, and takes no care to let either event loop turn. */
export const ringMethod: Method = {
  name: "bare ring",
  sharedBytes: () => HEADER_WORDS * 4 + SLOTS * 3 * 8,

  async open({ operation, memory }) {
    if (operation !== "add") throw new Error("The bare ring can only add.");
    const call = caller(memory as SharedArrayBuffer);
    await call([0, 0]);
    return { call };
  },

  serve({ memory }) {
    return () => answerForever(memory as SharedArrayBuffer);
  },
};

// Shared memory with Atomics for a signal, as in the thesis: the worker blocks, and the main thread waits async.
import { capacityFor, inMemory } from "./bytes.ts";
import { type Method, waitAsyncLack } from "./method.ts";

/** Counts requests. The calling end writes it. */
const REQUESTS = 0;
/** Counts replies. The answering end writes it. */
const REPLIES = 1;
/** The payload's length. Whoever is about to raise its counter writes it. */
const LENGTH = 2;
/** Counts the times that the answering end has entered its loop. */
const LOOPS = 3;

const HEADER = 64;

function wordsOf(memory: SharedArrayBuffer | undefined): Int32Array<SharedArrayBuffer> {
  return new Int32Array(memory as SharedArrayBuffer, 0, HEADER / 4);
}

function raise(words: Int32Array<SharedArrayBuffer>, counter: number): void {
  Atomics.add(words, counter, 1);
  Atomics.notify(words, counter);
}

/** One request at a time, in shared memory. */
export const atomicsMethod: Method = {
  name: "atomics",
  lack: waitAsyncLack,
  sharedBytes: (spec) => HEADER + capacityFor(spec),
  packing: (wiring) => inMemory(wiring, HEADER),

  async open({ memory }) {
    const words = wordsOf(memory);
    let loops = 0;
    return {
      async call(length: number) {
        const seen = Atomics.load(words, REPLIES);
        words[LENGTH] = length;
        raise(words, REQUESTS);
        do await Atomics.waitAsync(words, REPLIES, seen).value;
        while (Atomics.load(words, REPLIES) === seen);
        return words[LENGTH];
      },
      async looping() {
        while (Atomics.load(words, LOOPS) === loops) await Atomics.waitAsync(words, LOOPS, loops).value;
        loops++;
      },
    };
  },

  serve({ memory }, answer) {
    const words = wordsOf(memory);
    return (requests) => {
      raise(words, LOOPS);
      for (let i = 0; i < requests; i++) {
        const answered = Atomics.load(words, REPLIES);
        while (Atomics.load(words, REQUESTS) === answered) Atomics.wait(words, REQUESTS, answered);
        words[LENGTH] = answer(words[LENGTH]) as number;
        raise(words, REPLIES);
      }
    };
  },
};

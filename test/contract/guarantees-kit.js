// What both threads of the guarantees' cases use.
import { transfer } from "stretto";

/** A thread that is held gives up after this long (ms). Only a case that is failing waits for it. */
const PATIENCE = 4000;

/** A flag is a word of shared memory, by which a thread that is held learns what another has seen. */
export const newFlag = () => new Int32Array(new SharedArrayBuffer(4));

export function raise(flag) {
  Atomics.add(flag, 0, 1);
  Atomics.notify(flag, 0);
}

/** The ways to hold a thread until a flag is raised. Each returns whether it was. A page may only compute. */
export const HOLDS = {
  computes(flag) {
    const end = Date.now() + PATIENCE;
    while (Atomics.load(flag, 0) === 0) if (Date.now() > end) return false;
    return true;
  },
  blocks: (flag) => Atomics.wait(flag, 0, 0, PATIENCE) !== "timed-out",
};

function moved() {
  const buffer = new ArrayBuffer(64);
  return transfer(buffer, [buffer]);
}

/** How many messages a burst has. */
export const BURST = 60;

/**
 * Calls `send(number, value)` for each message of a burst. The short ones together outgrow the first ring, and between
 * them are some that no ring takes: large ones, and ones that move a buffer.
 */
export function sendBurst(send) {
  for (let n = 0; n < BURST; n++) send(n, n % 25 === 10 ? moved() : "x".repeat(n === 45 ? 300_000 : 4000));
}

export const rows = (length) => Array.from({ length }, (_, id) => ({ id, label: `${id}`.padEnd(1000, ".") }));

/** Resolves after a chain of this many microtasks. */
export async function microtasks(count) {
  for (let i = 0; i < count; i++) await undefined;
}

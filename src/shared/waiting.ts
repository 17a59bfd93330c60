import { unsupported } from "../core/errors.ts";
import { clearInterval, setInterval, setTimeout } from "../core/globals.ts";
import { between, check } from "../core/options.ts";
import { canBlock, canWaitAsync } from "../core/platform.ts";
import { realNow } from "../core/timers.ts";
import { SIGNAL } from "./structure.ts";

/*
 * Every structure sleeps on its SIGNAL word, which any thread may change. It is odd while someone may be asleep.
 *
 * No wake-up is lost: a sleeper makes the word odd and then looks at the state, and a waker changes the state and then
 * looks at the word, so at least one sees the other. A waker may also come after the sleeper's look but before its
 * `Atomics.wait`. The word only counts up, so the wait then finds it changed, and returns at once.
 *
 * A waker wakes all sleepers. If it woke only one, that might be an async waiter whose thread is busy, or is blocked on
 * this same structure. That waiter could not act, and the others would sleep on.
 */

/** Call after changing the state. It costs one load unless someone sleeps. */
export function wake(words: Int32Array): void {
  if (Atomics.load(words, SIGNAL) & 1) {
    Atomics.add(words, SIGNAL, 1);
    Atomics.notify(words, SIGNAL);
  }
}

/**
 * Blocks until `attempt` succeeds, or returns false after `timeout` ms. `method` is the caller's name, so that the
 * error on a thread that cannot block can recommend its async form.
 */
export function block(words: Int32Array, attempt: () => unknown, timeout = Infinity, method = ""): boolean {
  if (!canBlock()) throw unsupported(`This thread cannot block. Use ${method}Async().`);
  check("timeout", timeout, between(0));
  if (attempt()) return true;
  const until = realNow() + timeout;
  for (;;) {
    const signal = Atomics.or(words, SIGNAL, 1) | 1;
    if (attempt()) return true;
    const left = until - realNow();
    if (left <= 0) return false;
    Atomics.wait(words, SIGNAL, signal, left);
  }
}

/**
 * Like `block`, but waits on the event loop. Without a reliable `Atomics.waitAsync` it polls, since a structure has no
 * port on which a message could wake it.
 */
export async function park(words: Int32Array, attempt: () => unknown, timeout = Infinity): Promise<boolean> {
  check("timeout", timeout, between(0));
  if (attempt()) return true;
  const until = realNow() + timeout;
  // An open `waitAsync` does not keep Node alive.
  const keepAlive = setInterval(realNow, 2 ** 30);
  try {
    for (;;) {
      const signal = Atomics.or(words, SIGNAL, 1) | 1;
      if (attempt()) return true;
      const left = until - realNow();
      if (left <= 0) return false;
      if (canWaitAsync()) await Atomics.waitAsync(words, SIGNAL, signal, left).value;
      else await new Promise((resolve) => setTimeout(resolve, 1));
    }
  } finally {
    clearInterval(keepAlive);
  }
}

// How a healthy worker is ended: after its streams, and after `teardown`.

import { StrettoError } from "../core/errors.ts";
import { after, realNow } from "../core/timers.ts";
import type { Link } from "../link/types.ts";
import type { PoolWorker } from "./pool-worker.ts";
import type { Settings } from "./settings.ts";

/** How often to look whether a worker's streams have ended (ms). */
const POLL_INTERVAL = 10;
/**
 * A stream that the app has dropped stays open until it is garbage collected, and a closing pool cannot wait for that.
 * So it gives up if no stream is read within the first of these times (ms), or if readers then pause for the second.
 */
const FIRST_READ_PATIENCE = 1000;
const NEXT_READ_PATIENCE = 5000;
/** A stream may be endless, so `close()` without a `timeout` waits for streams for only this long in all (ms). */
const STREAM_PATIENCE = 30_000;

/** How long an aborted call may put off `teardown` (ms). After that its worker does not count as healthy. */
const ABORT_PATIENCE = 1000;

const pause = (): Promise<void> => new Promise((resolve) => after(POLL_INTERVAL, resolve, false));

/** Gives the aborted calls that a worker is still running a moment to stop. */
export async function waitForAborted(worker: PoolWorker): Promise<void> {
  for (const until = realNow() + ABORT_PATIENCE; worker.attempts.length > 0 && realNow() < until; ) await pause();
}

/**
 * Waits for the readers of retiring workers' streams. It watches them together, as a program may read one after
 * another.
 */
export class ReaderWatch {
  readonly #workers: Set<PoolWorker>;
  /** Undefined until the pool closes. */
  #giveUpAt: number | undefined;
  #progress = -1;
  #activeAt = 0;

  constructor(workers: Set<PoolWorker>) {
    this.#workers = workers;
  }

  /**
   * The pool is closing. From now on, stubs keep no worker alive, and streams only while they are being read, for at
   * most `timeout` ms.
   */
  beginClosing(timeout: number = STREAM_PATIENCE): void {
    this.#activeAt = realNow();
    this.#giveUpAt ??= realNow() + timeout;
  }

  /** Resolves once nothing of this thread needs the worker. */
  async waitUntilUnused(worker: PoolWorker): Promise<void> {
    while (worker.isUp && this.#isNeeded(worker)) await pause();
  }

  #isNeeded(worker: PoolWorker): boolean {
    if (this.#giveUpAt === undefined) return worker.streams + worker.stubs > 0 || hasStubCall(worker);
    if (worker.streams === 0) return hasStubCall(worker);
    let progress = 0;
    let patience = FIRST_READ_PATIENCE;
    for (const each of this.#workers) {
      const { channel, outgoing, handles } = each.session;
      progress += channel.inbox.taken + outgoing.streamReads;
      if (handles.flowing.size > 0) patience = NEXT_READ_PATIENCE;
      if (countOwed(each) > 0) this.#activeAt = realNow();
    }
    if (progress !== this.#progress) this.#activeAt = realNow();
    this.#progress = progress;
    return realNow() < Math.min(this.#activeAt + patience, this.#giveUpAt);
  }
}

/** How many answers a worker owes this thread, other than to the pool's own calls. */
function countOwed({ session, attempts, unrefused }: PoolWorker): number {
  return session.outgoing.unsettled - attempts.length - unrefused;
}

/**
 * Whether a call of one of its stubs is under way. The stub itself may have been released or collected since.
 * The streams that `setup` is reading owe an answer each, and do not count.
 */
function hasStubCall(worker: PoolWorker): boolean {
  const streams = [...worker.session.handles.flowing].filter((handle) => handle < 0).length;
  return worker.hasHadStubs && countOwed(worker) > streams;
}

/** Runs `teardown`, within its limit. Gives the error if it fails, but not if the link ends meanwhile. */
export async function tearDown(
  worker: PoolWorker,
  { teardown, hookTimeout }: Settings,
): Promise<StrettoError | undefined> {
  if (!teardown || !worker.isUp) return undefined;
  const { status, shutdown } = worker.session;
  let cancelTimer: (() => void) | undefined;
  const tooSlow = new Promise<never>((_, reject) => {
    cancelTimer = after(hookTimeout, () => reject(new StrettoError("TIMEOUT", `It took over ${hookTimeout} ms.`)));
  });
  try {
    await Promise.race([teardown(status.link as Link<never>), tooSlow, shutdown.closed]);
    return undefined;
  } catch (cause) {
    const message = `A worker's teardown failed: ${(cause as Error | undefined)?.message ?? String(cause)}`;
    return status.endError ? undefined : new StrettoError("WORKER_FAILED", message, { cause });
  } finally {
    cancelTimer?.();
  }
}

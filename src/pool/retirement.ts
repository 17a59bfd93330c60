// How a healthy worker is ended: after its streams, and after `teardown`.
import { StrettoError } from "../core/errors.ts";
import { after, now } from "../core/platform.ts";
import type { Link } from "../link/types.ts";
import type { PoolWorker } from "./pool-worker.ts";
import type { Settings } from "./settings.ts";

/** How often to look whether a worker's streams have ended (ms). */
const POLL_INTERVAL = 10;
/**
 * A stream that was dropped is released only by the garbage collector. So a closing pool waits this long (ms) for a first
 * read, and this long for a reader to ask for more.
 */
const FIRST_READ_PATIENCE = 1000;
const NEXT_READ_PATIENCE = 5000;

/** How long an aborted call may put off `teardown` (ms). After that its worker does not count as healthy. */
const ABORT_PATIENCE = 1000;

const pause = (): Promise<void> => new Promise((resolve) => after(POLL_INTERVAL, resolve, false));

/** Gives the aborted calls that a worker is still running a moment to stop. */
export async function waitForAborted(worker: PoolWorker): Promise<void> {
  for (const until = now() + ABORT_PATIENCE; worker.attempts.length > 0 && now() < until; ) await pause();
}

/** Resolves once nothing of this thread needs the worker. When the pool is closing, idle stubs and readers do not count. */
export async function waitUntilUnused(worker: PoolWorker, isClosing: () => boolean): Promise<void> {
  const { outgoing, handles, channel } = worker.session;
  let frames = -1;
  let activeAt = 0;
  while (worker.isUp && worker.streams + worker.stubs > 0) {
    const isWaitedFor = outgoing.unsettled > worker.attempts.length + worker.unrefused;
    if (isWaitedFor || frames !== channel.inbox.taken || !isClosing()) activeAt = now();
    frames = channel.inbox.taken;
    const patience = worker.streams === 0 ? 0 : handles.flowing.size > 0 ? NEXT_READ_PATIENCE : FIRST_READ_PATIENCE;
    if (isClosing() && !isWaitedFor && now() - activeAt >= patience) return;
    await pause();
  }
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

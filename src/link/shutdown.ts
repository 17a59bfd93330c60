import type { StrettoError } from "../core/errors.ts";
import { after, realNow } from "../core/timers.ts";
import { BOTH_STAY, CLOSE, RECEIVER_IS_ENDED, SENDER_EXITS } from "../protocol.ts";
import type { Channel } from "../transport/channel.ts";
import type { AnyEndpoint } from "../transport/endpoint.ts";
import type { Status } from "./status.ts";
import type { Wire } from "./wire.ts";

/** How long a closing link waits for its peer to finish its last work (ms). */
const PATIENCE = 1000;
/**
 * `terminate()` does not finish while a worker is stuck in native code. The link waits for it until `PATIENCE` has
 * passed since the link began to end, but at least this long (ms).
 */
const MIN_TERMINATE_PATIENCE = 100;

/** What a shutdown needs of its link. */
export interface ShutdownParts {
  readonly endpoint: AnyEndpoint;
  readonly status: Status;
  readonly channel: Channel;
  readonly wire: Wire;
}

/** The one way in which a link ends, whatever the cause. Each method is safe to call at any time, and again. */
export class Shutdown {
  /** Set while this thread has only its own last work left. Node may end it as soon as that is done. */
  isLeaving = false;
  readonly #parts: ShutdownParts;
  readonly #stopAll: (error: StrettoError) => void;
  readonly #free: () => void;
  readonly #closed: Promise<StrettoError>;
  #resolveClosed!: (error: StrettoError) => void;
  /** Whether this thread's code has asked for `closed`, and so may have work to do after it. */
  #isWatched = false;
  #cancelTimer: (() => void) | undefined;
  #stoppedAt = 0;
  #isFinished = false;

  /**
   * `stopAll` rejects and aborts everything, when the link starts to end. `free` frees what is left. Each is called
   * once.
   */
  constructor(parts: ShutdownParts, stopAll: (error: StrettoError) => void, free: () => void) {
    this.#stopAll = stopAll;
    this.#free = free;
    this.#parts = parts;
    this.#closed = new Promise((resolve) => {
      this.#resolveClosed = resolve;
    });
  }

  /** Resolves when the link has ended. */
  get closed(): Promise<StrettoError> {
    this.#isWatched = true;
    return this.#closed;
  }

  /** Ends the link, and gives the peer a moment to finish. Resolves when that is over. */
  close(error: StrettoError, isExiting = false): Promise<unknown> {
    if (this.#stop(error)) {
      this.#sayClose(isExiting ? SENDER_EXITS : this.#parts.endpoint.terminate ? RECEIVER_IS_ENDED : BOTH_STAY);
      this.#cancelTimer = after(PATIENCE, () => this.finish(error));
    }
    return this.#closed;
  }

  /** The peer has sent `CLOSE`. This end answers once its last work is done. */
  async peerClosed(error: StrettoError, sequel: number): Promise<void> {
    if (sequel === SENDER_EXITS || !this.#stop(error)) {
      this.finish(error, sequel === SENDER_EXITS);
      return;
    }
    this.#cancelTimer = after(PATIENCE, () => this.finish(error), false);
    await Promise.all(this.#parts.status.unfinished);
    if (sequel === RECEIVER_IS_ENDED && this.#isWatched) {
      // The peer ends this thread once it has this end's `CLOSE`, but the app may have work to do after `closed`, and
      // nothing shows when that is done. So `CLOSE` is held back until the timer fires, or the event loop runs empty.
      this.isLeaving = true;
      this.#parts.channel.rest();
      this.#resolveClosed(error);
    } else this.finish(error);
  }

  /**
   * Ends the link now, and terminates its worker. A worker that is exiting by itself is not terminated, so that it
   * keeps its exit code.
   */
  finish(error: StrettoError, peerIsExiting = false): void {
    if (this.#isFinished) return;
    const { endpoint, channel, status } = this.#parts;
    this.#isFinished = true;
    this.#stop(error);
    this.#sayClose(BOTH_STAY);
    this.#cancelTimer?.();
    this.#free();
    channel.close();
    const done = (): void => {
      this.#cancelTimer?.();
      channel.port.restore();
      this.#resolveClosed(status.endError ?? error);
    };
    const ending = peerIsExiting ? undefined : endpoint.terminate?.();
    if (ending)
      this.#cancelTimer = after(Math.max(this.#stoppedAt + PATIENCE - realNow(), MIN_TERMINATE_PATIENCE), done);
    Promise.resolve(ending).then(done, done);
  }

  /** Returns false if the link had stopped already. */
  #stop(error: StrettoError): boolean {
    if (this.#parts.status.endError) return false;
    this.#parts.status.endError = error;
    this.#stoppedAt = realNow();
    this.#stopAll(error);
    return true;
  }

  #sayClose(sequel: number): void {
    const { wire, channel, status } = this.#parts;
    wire.post(CLOSE, sequel, status.endError);
    channel.hangUp(status.endError?.code === "WORKER_FAILED");
  }
}

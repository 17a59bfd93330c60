import type { Decoder } from "../codec/index.ts";
import { FOR_SERVERS } from "../core/build.ts";
import { sharedMemoryProblem } from "../core/capabilities.ts";
import { advice, StrettoError, unsupported } from "../core/errors.ts";
import { runningJob } from "../core/job.ts";
import { expiryError, type JobOptions, type JobTerms, resolveJob } from "../core/job-options.ts";
import { canBlock, now } from "../core/platform.ts";
import { clockLag } from "../core/timers.ts";
import { CALL, nextBlockingId, RETURN, UNSENDABLE } from "../protocol.ts";
import { Blocker } from "../transport/blocker.ts";
import type { Channel } from "../transport/channel.ts";
import { linkClosed, workerFailed } from "../transport/liveness.ts";
import { CLOSED, FAILED } from "../transport/memory.ts";
import { deadlockError, NO_SHARED_MEMORY, overflowError } from "./errors.ts";
import type { LinkOptions } from "./options.ts";
import type { Outgoing } from "./outgoing.ts";
import type { References } from "./references.ts";
import type { Status } from "./status.ts";

const DEFAULT_SYNC_TIMEOUT = 30_000;

function cannotBlock(why: string): StrettoError {
  return unsupported(`Cannot make a blocking call. ${why}${advice("Or use link.call.")}`);
}

/** What blocking calls need of their link. */
export interface BlockingParts {
  readonly options: LinkOptions;
  readonly status: Status;
  readonly channel: Channel;
  readonly outgoing: Outgoing;
  readonly references: References;
}

/** The calls for which this thread blocks, one at a time. */
export class BlockingCalls {
  readonly #parts: BlockingParts;
  #decoder: Decoder | undefined;
  #blocker: Blocker | undefined;
  #id = 0;

  constructor(parts: BlockingParts) {
    this.#parts = parts;
  }

  /** Calls a method, and blocks until it returns or throws. */
  call(name: string, args: unknown[], jobOptions: JobOptions | undefined): unknown {
    const { status, channel, outgoing, options } = this.#parts;
    if (status.endError) throw status.endError;
    if (channel.isBlocked)
      throw cannotBlock(`A getter cannot use the link that is reading it.${advice("Read the value first.")}`);
    const blocker = this.#open();
    const terms = resolveJob(jobOptions, runningJob());
    const expiring = terms && terms.expiresAt < Infinity ? terms : undefined;
    const id = nextBlockingId(this.#id);
    let ms = options.syncTimeout ?? DEFAULT_SYNC_TIMEOUT;
    let isSent = false;
    this.#id = id;
    try {
      if (!blocker.begin(id)) throw deadlockError();
      if (!channel.transport) {
        const until = expiring?.expiresAt ?? now() + ms;
        blocker.awaitPeer(FOR_SERVERS ? until + clockLag() : until);
        ms = until - now();
      }
      if (channel.transport) {
        // The handshake may just have settled on messages, with no shared memory. Then this second check throws.
        this.#open();
        outgoing.send(CALL, id, name, args, terms);
        isSent = true;
        if (blocker.awaitReply(id, expiring ? expiring.expiresAt - now() : ms)) return this.#read(blocker, terms);
      }
    } finally {
      blocker.end();
      if (terms) outgoing.countIfLate(terms);
    }
    const error = this.#silence(name, expiring);
    if (isSent) outgoing.cancel(id, error);
    throw error;
  }

  /** Throws `UNSUPPORTED` unless this link can block. */
  #open(): Blocker {
    const { channel, options } = this.#parts;
    if (!channel.own || !canBlock()) {
      const otherwise = channel.own
        ? `A page's main thread may not block.${advice("Call from a worker.")}`
        : NO_SHARED_MEMORY;
      throw cannotBlock(sharedMemoryProblem()?.join(" ") ?? otherwise);
    }
    this.#blocker ??= new Blocker(channel, channel.own, options.wait ?? "auto");
    return this.#blocker;
  }

  /** Returns the reply's result, or throws its error. */
  #read({ mailbox, attachments }: Blocker, terms: JobTerms | undefined): unknown {
    const { references, options } = this.#parts;
    this.#decoder ??= references.createDecoder(options.classes);
    const { kind } = mailbox;
    const value = this.#decoder.message(mailbox.memory, mailbox.startAt, attachments, false);
    references.handOver(terms?.signal);
    if (this.#decoder.failure) throw this.#decoder.takeFailure();
    if (kind === RETURN) return value;
    throw kind === UNSENDABLE ? (value ?? overflowError()) : value;
  }

  /** The error for a blocking call that got no answer: the link has ended, or the call's time is up. */
  #silence(name: string, expiring: JobTerms | undefined): StrettoError {
    const { state, goneError } = this.#parts.channel;
    if (state === CLOSED) return linkClosed();
    if (state === FAILED) return workerFailed("has ended");
    if (expiring && !goneError) return expiryError(expiring, name);
    return (
      goneError ??
      new StrettoError(
        "TIMEOUT",
        `The blocking call "${name}" timed out.${advice("The other end may be dead. If it is slow, raise syncTimeout.")}`,
      )
    );
  }
}

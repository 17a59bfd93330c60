import type { Room } from "../codec/index.ts";
import { advice, unsupported } from "../core/errors.ts";
import { threads } from "../core/platform.ts";
import { realNow } from "../core/timers.ts";
import type { Channel } from "./channel.ts";
import { cloneForLater } from "./clone.ts";
import { workerFailed } from "./liveness.ts";
import { BROKEN, Mailbox, type Outcome, PASSED } from "./mailbox.ts";
import { GUEST_BLOCKED, OWNER_BLOCKED, STATE, WAITING } from "./memory.ts";
import type { Payload } from "./outbox.ts";
import type { WaitMode } from "./spinner.ts";

/** How often a blocked end repeats its greeting while the peer has not reacted to it (ms). */
const GREETING_INTERVAL = 500;
/** How long attachments that have been posted may take to show on the port (ms). */
const ATTACHMENT_PATIENCE = 5000;

/** The id of the call that the peer is blocked on, or 0. */
export function peerBlockedOn({ peer }: Channel): number {
  return peer ? Atomics.load(peer, OWNER_BLOCKED) : 0;
}

/** Returns whether a reply got through whole. If the peer stopped in the middle of it, this also fails the link. */
function hasPassed(outcome: Outcome, channel: Channel): boolean {
  if (outcome === BROKEN) channel.fail(workerFailed("stopped in a blocking call"));
  return outcome === PASSED;
}

/**
 * Drives a channel while this thread blocks for a reply: `begin`, `awaitPeer`, send the frame, `awaitReply`, and always
 * `end`.
 */
export class Blocker {
  /** Holds the reply from `awaitReply` until `end`. */
  readonly mailbox: Mailbox;
  attachments: unknown[] | undefined;
  readonly #channel: Channel;
  readonly #own: Int32Array;

  constructor(channel: Channel, own: Int32Array, mode: WaitMode) {
    this.#channel = channel;
    this.#own = own;
    this.mailbox = new Mailbox(own, mode);
  }

  /**
   * Announces that this thread is about to block on the call `id`. Returns false if the peer is blocked on this end,
   * which would be a deadlock. Each end stores its own flag before it loads the other's, so of two that block at once
   * at least one finds out.
   */
  begin(id: number): boolean {
    const { peer, transport } = this.#channel;
    this.mailbox.expect(id);
    this.#channel.isBlocked = true;
    // `expect` has set the flag in this end's shared memory, but during the handshake the peer may not have that memory
    // yet. So set a flag in the peer's memory too.
    if (peer && !transport) Atomics.store(peer, GUEST_BLOCKED, 1);
    return !peerBlockedOn(this.#channel) && (!!peer || !Atomics.load(this.#own, GUEST_BLOCKED));
  }

  /**
   * Blocks until the peer has accepted or refused this end's shared memory, and opens the channel. Returns false if
   * `until`, on the real clock, came first.
   */
  awaitPeer(until: number): boolean {
    const channel = this.#channel;
    while (Atomics.wait(this.#own, STATE, WAITING, Math.min(until - realNow(), GREETING_INTERVAL)) !== "not-equal") {
      if (realNow() >= until) break;
      if (channel.state === WAITING) channel.port.greetAgain();
    }
    if (channel.state !== WAITING) channel.open();
    return !!channel.transport;
  }

  /** Blocks for up to `ms`, or until the peer hangs up. Returns whether the reply has come. */
  awaitReply(id: number, ms: number): boolean {
    const outcome = this.mailbox.receive(id, ms);
    const lacksAttachments = outcome === PASSED && this.mailbox.hasAttachments && !this.#readAttachments(id);
    return hasPassed(lacksAttachments ? BROKEN : outcome, this.#channel);
  }

  /** Undoes `begin`, and lets go of the reply. */
  end(): void {
    const { peer } = this.#channel;
    this.mailbox.finish();
    this.#channel.isBlocked = false;
    this.attachments = this.#channel.replyAttachments = undefined;
    if (peer && Atomics.load(peer, GUEST_BLOCKED)) Atomics.store(peer, GUEST_BLOCKED, 0);
  }

  /**
   * Reads the port until the reply's attachments turn up, and returns false if they do not in time. The peer posted
   * them before it wrote the reply, but other messages may be in front of them.
   */
  #readAttachments(id: number): boolean {
    const channel = this.#channel;
    for (const until = realNow() + ATTACHMENT_PATIENCE; channel.replyAttachments?.replyTo !== id; channel.peek()) {
      if (realNow() > until) return false;
    }
    this.attachments = channel.replyAttachments.values;
    return true;
  }
}

/** Sends the replies to the peer's blocking calls. */
export class Replier {
  readonly #channel: Channel;
  readonly #mailbox: Mailbox;

  constructor(channel: Channel, peer: Int32Array, mode: WaitMode) {
    this.#channel = channel;
    this.#mailbox = new Mailbox(peer, mode);
  }

  get room(): Room {
    return this.#mailbox;
  }

  /** Returns false if the peer no longer waits. If it throws, nothing was sent. */
  send(kind: number, id: number, payload: Payload): boolean {
    const { attachments, transfers } = payload;
    if (attachments && !threads) {
      throw unsupported(
        `A blocking call cannot return a host object or a new shared buffer.${advice("Use link.call.")}`,
      );
    }
    if (attachments) this.#channel.port.post({ replyTo: id, values: attachments }, transfers);
    // Transferred buffers were copied into the payload, and only need detaching.
    else if (transfers) cloneForLater([], transfers);
    return hasPassed(this.#mailbox.send(kind, id, payload), this.#channel);
  }
}

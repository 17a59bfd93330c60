/*
 * Each end of a link allocates one block of shared memory, and offers it to the other end. The end that allocated a
 * block is its owner, and the other is its guest. A block holds the owner's first ring of frames, and all that the
 * owner needs for a blocking call, so the owner can block before it has heard from the guest.
 *
 * The `Int32Array` that stands for a block starts at the end of that ring, and the words below are given as indices
 * into it. Words that different threads write lie 128 bytes apart, as processors fetch cache lines in pairs.
 */

/** The buffer starts with the first ring. `ring.ts` has the layout of a ring. */
export const FIRST_RING_BYTES = 0x20000;

/**
 * The guest's answer to the offer of this block: `WAITING`, then `ACCEPTED` or `REFUSED`, and `CLOSED` or `FAILED` when
 * the link ends. Only the guest stores it. Seeing `ACCEPTED` proves that the block is shared, and was not copied.
 */
export const STATE = 0;
export const WAITING = 0;
export const ACCEPTED = 1;
export const REFUSED = 2;
export const CLOSED = 3;
export const FAILED = 4;

/**
 * 1 while the guest is in a blocking call that it began during the handshake. The owner may not have the guest's block
 * then, and so could not see `OWNER_BLOCKED` there. Only the guest stores it.
 */
export const GUEST_BLOCKED = 1;

/**
 * The number of the owner's latest frame. Only the owner stores it, after it has written that frame into the ring or
 * posted it on the port. It stays 0 until the owner starts to use the ring.
 */
export const SENT = 32;

/**
 * How the guest waits for frames. The guest sets and clears it. The owner only clears it, and then wakes the guest.
 *
 * No wake-up is lost: the guest stores this word and then loads `SENT`, and the owner stores `SENT` and then loads this
 * word. Atomics are sequentially consistent, so at least one of them sees the other's store.
 */
export const SLEEP = 64;
export const AWAKE = 0;
/** In `Atomics.waitAsync` on the word. */
export const ON_WORD = 1;
/** Until a message arrives on the port. */
export const ON_PORT = 2;

/** How many bytes of rings the guest has passed, modulo 2^32. Only the guest stores it, after it has decoded them. */
export const RING_READ = 96;
/** The guest's latest `Receipt`. Only the guest stores it. */
export const PORT_READ = 97;

/**
 * The id of the call that the owner is blocked on, or 0. The owner sets it. Whichever end changes it back to 0 decides
 * the call: the guest to reply, or the owner to give up.
 */
export const OWNER_BLOCKED = 128;

/**
 * What the mailbox holds: `EMPTY`, `HUNG_UP`, or a part of a reply. For a part, the value is the number of bytes from
 * the start of that part to the end of the reply. Only the guest changes it from `EMPTY`, and only the owner changes it
 * back.
 */
export const MAIL = 160;
export const EMPTY = 0;
export const HUNG_UP = -1;
/** The kind of the reply, and 1 if it has attachments. The guest writes both before the first `MAIL`. */
export const MAIL_KIND = 161;
export const MAIL_HAS_ATTACHMENTS = 162;

/** A bit for each id below `CANCELLABLE_IDS`, which only the owner writes: set from a call's cancel to its answer. */
export const CANCELLED = 192;
export const CANCELLABLE_IDS = 0x20000;

/** Where the mailbox starts and how long it is, in bytes. */
export const MAILBOX_START = 0x24300;
export const MAILBOX_BYTES = 0x10000;

/** Allocates one end's block, of 209 KiB. */
export function allocateBlock(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(MAILBOX_START + MAILBOX_BYTES), FIRST_RING_BYTES);
}

/**
 * As the guest: stores `STATE`, and wakes an owner that waits for it. With `CLOSED` or `FAILED`, it also wakes an owner
 * that waits for a reply, as none will come.
 */
export function setState(block: Int32Array, state: number): void {
  Atomics.store(block, STATE, state);
  Atomics.notify(block, STATE);
  if (state < CLOSED) return;
  Atomics.compareExchange(block, MAIL, EMPTY, HUNG_UP);
  Atomics.notify(block, MAIL);
}

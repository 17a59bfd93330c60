import { type Memory, memoryOf, type Room } from "../codec/index.ts";
import { canBlock } from "../core/platform.ts";
import { realNow } from "../core/timers.ts";
import {
  CLOSED,
  EMPTY,
  MAIL,
  MAIL_HAS_ATTACHMENTS,
  MAIL_KIND,
  MAILBOX_BYTES,
  MAILBOX_START,
  OWNER_BLOCKED,
  STATE,
} from "./memory.ts";
import type { Payload } from "./outbox.ts";
import { POLLS_PER_LOOK, Spinner, type WaitMode } from "./spinner.ts";

/** How long either end waits for the other in the middle of a reply (ms). Only one that was killed takes so long. */
const PATIENCE = 5000;

/** How a reply has fared: it passed whole, it was never begun, or the other end stopped in the middle of it. */
export type Outcome = typeof PASSED | typeof NOT_BEGUN | typeof BROKEN;
export const NOT_BEGUN = 0;
export const PASSED = 1;
export const BROKEN = 2;

/**
 * Either end of the mailbox in a block (`memory.ts`), through which the guest replies to the owner's blocking calls. A
 * blocked thread cannot read its port, so a reply that is larger than the mailbox passes through it in parts. The
 * guest's `send` waits for the owner to take each part but the last. That wait is short, as the owner does nothing
 * else.
 */
export class Mailbox implements Room {
  /** For the guest, the room for a reply. For the owner, where the reply is. */
  memory: Memory;
  startAt: number = MAILBOX_START;
  readonly limit: number;
  readonly #shared: Memory;
  readonly #block: Int32Array;
  readonly #spinner: Spinner;

  constructor(block: Int32Array, mode: WaitMode, capacity: number = MAILBOX_BYTES) {
    this.#block = block;
    this.#spinner = new Spinner(mode);
    this.memory = this.#shared = memoryOf(block.buffer);
    this.limit = MAILBOX_START + capacity;
  }

  /** The kind of the reply that has passed. */
  get kind(): number {
    return this.#block[MAIL_KIND];
  }

  get hasAttachments(): boolean {
    return this.#block[MAIL_HAS_ATTACHMENTS] === 1;
  }

  /** As the guest: replies to a call, if the owner still waits for it. */
  send(kind: number, id: number, { memory, startAt: start, at, attachments }: Payload): Outcome {
    const block = this.#block;
    const capacity = this.limit - MAILBOX_START;
    if (Atomics.compareExchange(block, OWNER_BLOCKED, id, 0) !== id) return NOT_BEGUN;
    block[MAIL_KIND] = kind;
    block[MAIL_HAS_ATTACHMENTS] = attachments ? 1 : 0;
    for (let from = start; ; from += capacity) {
      if (memory && memory !== this.#shared) {
        this.#shared.bytes.set(memory.bytes.subarray(from, Math.min(from + capacity, at)), MAILBOX_START);
      }
      Atomics.store(block, MAIL, at - from);
      Atomics.notify(block, MAIL);
      if (at - from <= capacity) return PASSED;
      if (!this.#waitWhile(at - from, PATIENCE)) return BROKEN;
    }
  }

  /** As the owner: announces a call. */
  expect(id: number): void {
    Atomics.store(this.#block, MAIL, EMPTY);
    Atomics.store(this.#block, OWNER_BLOCKED, id);
  }

  /** As the owner: blocks for the reply, for up to `ms`, or until the guest hangs up. */
  receive(id: number, ms: number): Outcome {
    const block = this.#block;
    // If the guest hung up before this call, `expect` has overwritten its `HUNG_UP`, and nothing would end the wait.
    // The guest stores `STATE` before `HUNG_UP`, so `STATE` still shows it.
    if (Atomics.load(block, STATE) < CLOSED) this.#waitWhile(EMPTY, ms);
    if (Atomics.load(block, MAIL) <= EMPTY) {
      if (Atomics.compareExchange(block, OWNER_BLOCKED, id, 0) === id) return NOT_BEGUN;
      // The guest claimed the call just now, and is about to write.
      if (!this.#waitWhile(EMPTY, PATIENCE)) return BROKEN;
    }
    const size = Atomics.load(block, MAIL);
    if (size < EMPTY) return BROKEN;
    return size <= this.limit - MAILBOX_START ? PASSED : this.#gather(size);
  }

  /** As the owner: withdraws the announcement, and lets go of the reply. */
  finish(): void {
    if (Atomics.load(this.#block, OWNER_BLOCKED) !== 0) Atomics.store(this.#block, OWNER_BLOCKED, 0);
    this.memory = this.#shared;
    this.startAt = MAILBOX_START;
  }

  /** Copies the parts of a large reply into memory of their own. */
  #gather(size: number): Outcome {
    const capacity = this.limit - MAILBOX_START;
    this.memory = memoryOf(new ArrayBuffer(size));
    this.startAt = 0;
    for (let from = 0; ; from += capacity) {
      const part = this.#shared.bytes.subarray(MAILBOX_START, MAILBOX_START + Math.min(size - from, capacity));
      this.memory.bytes.set(part, from);
      if (size - from <= capacity) return PASSED;
      Atomics.store(this.#block, MAIL, EMPTY);
      Atomics.notify(this.#block, MAIL);
      if (!this.#waitWhile(EMPTY, PATIENCE) || Atomics.load(this.#block, MAIL) < EMPTY) return BROKEN;
    }
  }

  /** Returns whether `MAIL` has changed from `value` within `ms`. A thread that may not sleep polls all the while. */
  #waitWhile(value: number, ms: number): boolean {
    const block = this.#block;
    const spinner = this.#spinner;
    let time = realNow();
    const until = time + ms;
    let spins = spinner.goesOn(time);
    for (;;) {
      let polls = spins ? POLLS_PER_LOOK : 1;
      while (polls > 0 && Atomics.load(block, MAIL) === value) polls--;
      if (polls > 0) {
        spinner.arrived(time);
        return true;
      }
      time = realNow();
      spins &&= spinner.goesOn(time);
      if (time >= until) {
        spinner.until = 0;
        return false;
      }
      if (!spins && canBlock()) Atomics.wait(block, MAIL, value, until - time);
    }
  }
}

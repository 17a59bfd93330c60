import { StrettoError } from "../core/errors.ts";
import { BUNDLE_CHARS, IDLE_BYTES, LOOP_CHARS } from "./limits.ts";
import { ALIGNMENT, type Memory, memoryOf, NO_MEMORY } from "./memory.ts";
import { encodeAscii } from "./text.ts";

/**
 * Writes numbers and text, in the room that it is given. A message that outgrows that moves to scratch memory.
 *
 * A call to the platform's text coder costs more than a short string does, so strings are joined into bundles.
 * A bundle's first string leaves four bytes that will say how far ahead the bundle is. The bundle itself is written
 * when the next one opens or the message ends: a uint (twice its length, plus 1 if it is not ASCII), then one byte for
 * each character, or two. UTF-16 rather than UTF-8, because that keeps lone surrogates.
 */
export class Writer {
  /** Holds the message, from `start` up to `at`. */
  memory: Memory = NO_MEMORY;
  start = 0;
  at = 0;
  /** The most that a message may take. */
  declare maxBytes: number;
  /** Bytes that count towards the limit, but travel as attachments. */
  beside = 0;
  /** Where the room ends. */
  protected limit = 0;
  protected bundle = "";
  /** How far from `start` the four bytes of the open bundle are. */
  #pointer = 0;
  #scratch: Memory = NO_MEMORY;
  /** Larger scratch memory, which the garbage collector may take between messages. */
  #largeScratch: WeakRef<Memory> | undefined;

  constructor(maxBytes: number) {
    this.maxBytes = maxBytes;
  }

  /** Writes 0 to 255. */
  byte(n: number): void {
    if (this.at >= this.limit) this.grow(1);
    this.memory.bytes[this.at++] = n;
  }

  /** Writes 0 to 2^53 - 1, seven bits to a byte. */
  uint(n: number): void {
    if (this.at + 8 > this.limit) this.grow(8);
    const { bytes } = this.memory;
    for (; n > 127; n = Math.floor(n / 128)) bytes[this.at++] = (n & 127) | 128;
    bytes[this.at++] = n;
  }

  /** Writes bytes as they are, from the next aligned place. */
  protected block(bytes: Uint8Array): void {
    this.room(bytes.length + ALIGNMENT);
    const at = (this.at + ALIGNMENT - 1) & -ALIGNMENT;
    this.memory.bytes.set(bytes, at);
    this.at = at + bytes.length;
  }

  /** Adds a string, whose length the caller has just written, to the bundle. */
  protected text(string: string): void {
    const bundled = this.bundle.length;
    if (bundled && bundled + string.length <= BUNDLE_CHARS) this.bundle += string;
    else if (string) {
      if (bundled) this.flush();
      if (this.at + 4 > this.limit) this.grow(4);
      this.#pointer = this.at - this.start;
      this.at += 4;
      this.bundle = string;
    }
  }

  /** Counts an attachment's bytes against the limit. */
  protected charge(size: number): void {
    this.beside += size;
    this.checkSize(0);
  }

  /** Makes room for `size` more bytes. It may move the message. */
  protected room(size: number): void {
    if (this.at + size > this.limit) this.grow(size);
  }

  /** Throws if the message would be over the limit with `size` more bytes. */
  protected checkSize(size: number): void {
    if (this.at - this.start + this.beside + size > this.maxBytes) {
      throw new StrettoError(
        "TOO_LARGE",
        `The message is over ${this.maxBytes} bytes. Send it in parts, transfer its buffers or raise maxMessageBytes.`,
      );
    }
  }

  /** Moves the message to scratch memory that has room for `size` more bytes. */
  protected grow(size: number): void {
    // Writers ask for a few bytes more than they may need, and those must not refuse a message that fits.
    this.checkSize(size - 2 * ALIGNMENT);
    const length = this.at - this.start;
    const needed = length + size;
    let scratch = needed <= IDLE_BYTES ? this.#scratch : (this.#largeScratch?.deref() ?? NO_MEMORY);
    if (scratch.bytes.length < needed) {
      const roomy = Math.max(needed, 2 * length, 1024);
      scratch = memoryOf(new ArrayBuffer(needed <= IDLE_BYTES ? Math.min(roomy, IDLE_BYTES) : roomy));
      if (needed <= IDLE_BYTES) this.#scratch = scratch;
      else this.#largeScratch = new WeakRef(scratch);
    }
    if (length > 0) scratch.bytes.set(this.memory.bytes.subarray(this.start, this.at));
    this.memory = scratch;
    this.start = 0;
    this.at = length;
    this.limit = scratch.bytes.length;
  }

  /** Writes the open bundle. */
  protected flush(): void {
    const { bundle } = this;
    const count = bundle.length;
    const header = this.at - this.start;
    this.bundle = "";
    this.memory.view.setUint32(this.start + this.#pointer, header - this.#pointer, true);
    this.uint(count * 2);
    const afterHeader = this.at - this.start;
    if (count > LOOP_CHARS ? this.#encodeAscii(bundle) : this.#copyAscii(bundle)) return;
    this.at = this.start + afterHeader;
    this.room(count * 2);
    const { memory, at } = this;
    memory.bytes[this.start + header] |= 1;
    for (let i = 0; i < count; i++) memory.view.setUint16(at + i * 2, bundle.charCodeAt(i), true);
    this.at += count * 2;
  }

  /** Writes a byte for each character, and returns whether they all are ASCII. */
  #copyAscii(text: string): boolean {
    const count = text.length;
    if (this.at + count > this.limit) this.grow(count);
    const { at } = this;
    const { bytes } = this.memory;
    let allBits = 0;
    for (let i = 0; i < count; i++) {
      const code = text.charCodeAt(i);
      bytes[at + i] = code;
      allBits |= code;
    }
    this.at += count;
    return allBits < 128;
  }

  /** The same by the platform, as a block. */
  #encodeAscii(text: string): boolean {
    this.checkSize(text.length);
    const bytes = encodeAscii(text);
    if (bytes) this.block(bytes);
    return !!bytes;
  }
}

import { BUNDLE_CHARS, LOOP_CHARS } from "./limits.ts";
import { ALIGNMENT, type Memory, NO_MEMORY } from "./memory.ts";
import { decodeAscii } from "./text.ts";

/** Reads what a `Writer` wrote. */
export class Reader {
  protected memory: Memory = NO_MEMORY;
  protected at = 0;
  protected bundle = "";
  /** How many of the bundle's characters are read. */
  protected used = 0;
  /** Where the bundle's bytes end, or 0 before the first. */
  protected bundleEnd = 0;

  /** Reads what `byte` wrote. */
  byte(): number {
    return this.memory.bytes[this.at++];
  }

  /** Reads what `uint` wrote. */
  uint(): number {
    const { bytes } = this.memory;
    let next = bytes[this.at++];
    let n = next & 127;
    for (let scale = 128; next > 127; scale *= 128) {
      next = bytes[this.at++];
      n += (next & 127) * scale;
    }
    return n;
  }

  /** Reads eight bytes as a number. */
  protected float(): number {
    this.at += 8;
    return this.memory.view.getFloat64(this.at - 8, true);
  }

  /** A view on what `block` wrote. */
  protected block(size: number): Uint8Array {
    const start = (this.at + ALIGNMENT - 1) & -ALIGNMENT;
    this.at = start + size;
    return this.memory.bytes.subarray(start, this.at);
  }

  /** Takes the next `length` characters of the bundle. */
  protected text(length: number): string {
    if (this.used + length > this.bundle.length) this.#nextBundle();
    const start = this.used;
    this.used += length;
    return this.bundle.slice(start, this.used);
  }

  #nextBundle(): void {
    const { bytes, view } = this.memory;
    const pointer = this.bundleEnd || this.at;
    this.at = pointer + view.getUint32(pointer, true);
    const header = this.uint();
    const isWide = header % 2;
    const count = (header - isWide) / 2;
    let bundle = "";
    if (!isWide && count > LOOP_CHARS) bundle = decodeAscii(this.block(count));
    else {
      let { at } = this;
      // In pieces, since the arguments of a call are on the stack.
      for (let left = count; left > 0; left -= BUNDLE_CHARS) {
        const codes = new Array<number>(Math.min(left, BUNDLE_CHARS));
        for (let i = 0; i < codes.length; i++, at += 1 + isWide)
          codes[i] = isWide ? view.getUint16(at, true) : bytes[at];
        bundle += String.fromCharCode.apply(null, codes);
      }
      this.at = at;
    }
    this.bundle = bundle;
    this.used = 0;
    this.bundleEnd = this.at;
    this.at = pointer + 4;
  }
}

import { decode, encode } from "cbor-x";
import { plainRect, type Rect } from "./protocol.ts";

/** The count of requests. The worker writes it. */
const ASKED = 0;
/** The count of replies. The page writes it. */
const ANSWERED = 1;
/** A hand-written request, or the length of a CBOR message. Whoever is about to count a message writes it and the body. */
const VALUE = 2;
const HEADER_BYTES = 16;
const REPLY_TIMEOUT = 10_000;

/** Room for the header and one rectangle in either encoding. */
export const MAILBOX_BYTES = 256;

/** Given the end, cbor-x keeps its DataView from call to call. Its types leave that argument out. */
const decodeUpTo = decode as <Value>(bytes: Uint8Array, end: number) => Value;

/** One request or reply at a time in shared memory, encoded by hand or as CBOR. Each thread makes its own. */
export class Mailbox {
  readonly #cbor: boolean;
  readonly #words: Int32Array;
  readonly #bytes: Uint8Array;
  readonly #floats: Float64Array;
  /** The replies that this end has written or read. */
  #count = 0;

  constructor(buffer: SharedArrayBuffer, cbor: boolean) {
    this.#cbor = cbor;
    this.#words = new Int32Array(buffer);
    this.#bytes = new Uint8Array(buffer, HEADER_BYTES);
    this.#floats = new Float64Array(buffer, HEADER_BYTES);
  }

  /** In the worker: makes a request through shared memory. */
  ask(element: number): void {
    if (this.#cbor) this.#encode(element);
    else this.#words[VALUE] = element;
    Atomics.add(this.#words, ASKED, 1);
    Atomics.notify(this.#words, ASKED);
  }

  /** In the worker: blocks for the next reply. */
  awaitReply(): Rect {
    while (Atomics.load(this.#words, ANSWERED) === this.#count) {
      if (Atomics.wait(this.#words, ANSWERED, this.#count, REPLY_TIMEOUT) === "timed-out") {
        throw new Error(`The page gave no reply in ${REPLY_TIMEOUT / 1000} s.`);
      }
    }
    this.#count++;
    if (this.#cbor) return decodeUpTo(this.#bytes, this.#words[VALUE]);
    const f = this.#floats;
    return { x: f[0], y: f[1], width: f[2], height: f[3], top: f[4], right: f[5], bottom: f[6], left: f[7] };
  }

  /** In the page: writes a reply, and wakes the worker. */
  reply(rect: Rect): void {
    if (this.#cbor) this.#encode(plainRect(rect));
    else {
      const f = this.#floats;
      f[0] = rect.x;
      f[1] = rect.y;
      f[2] = rect.width;
      f[3] = rect.height;
      f[4] = rect.top;
      f[5] = rect.right;
      f[6] = rect.bottom;
      f[7] = rect.left;
    }
    Atomics.store(this.#words, ANSWERED, ++this.#count);
    Atomics.notify(this.#words, ANSWERED);
  }

  /** In the page: answers what `ask` asks, in an `Atomics.waitAsync` loop, until the signal aborts. */
  async serve(read: (element: number) => Rect, signal: AbortSignal): Promise<void> {
    let serving = true;
    signal.addEventListener("abort", () => {
      serving = false;
      Atomics.notify(this.#words, ASKED);
    });
    while (serving) {
      const waiting = Atomics.waitAsync(this.#words, ASKED, this.#count);
      if (waiting.async) await waiting.value;
      else this.reply(read(this.#cbor ? decodeUpTo(this.#bytes, this.#words[VALUE]) : this.#words[VALUE]));
    }
  }

  #encode(value: unknown): void {
    const encoded = encode(value);
    this.#bytes.set(encoded);
    this.#words[VALUE] = encoded.length;
  }
}

import type { ClassEntry, Classes } from "./classes.ts";
import type { Memory, Room } from "./memory.ts";

/** What an `Encoder` needs from its link. */
export interface EncoderOptions {
  classes?: Classes | undefined;
  /** The most that a message may take, bulk attachments included and transfers not. */
  maxBytes: number;
  /** Whether all pure data goes in the bytes, whatever its size. */
  inline?: boolean;
  /**
   * Asked, once a message, about each function, SharedArrayBuffer and object of a class that the codec does not know.
   * Either writes it and returns true, or writes nothing and returns false.
   */
  writeHandle(value: object): boolean;
}

/** Turns values into messages. */
export interface Encoder {
  /** Holds the finished message, from `startAt` up to `at`. */
  memory: Memory;
  startAt: number;
  at: number;
  /** What must go beside the bytes, by postMessage. */
  attachments: unknown[] | undefined;
  /** The transfer list of that postMessage. */
  transfers: object[] | undefined;
  /** The bytes that the attachments are known to hold, whether they are copied or moved. */
  attachedBytes: number;
  /** The most that a message may take. */
  maxBytes: number;
  /**
   * Writes a message: any value, and perhaps a list that has no identity of its own, such as the arguments of a call.
   * It starts in `room` if that has memory, and moves to scratch memory if it outgrows that. Call `clear` once it is
   * sent, and `rollback` if it throws or is not sent.
   */
  message(room: Room, head: unknown, list?: unknown[]): void;
  /** Lets go of the message. */
  clear(): void;
  /** Gives up a message that will not be sent. */
  rollback(): void;
  /** Writes 0 to 2^53 - 1, seven bits to a byte. */
  uint(n: number): void;
  /** Writes any value. */
  value(value: unknown): void;
  /** Adds an attachment, which the reader takes with `attachment`. */
  attach(value: unknown): void;
}

/** What the rest of the codec needs to add to an encoder's message. */
export interface Writer extends Encoder {
  readonly inline: boolean;
  readonly classes: Map<unknown, ClassEntry>;
  /** The instances whose `encode` data is being written. The reader cannot make them before it is complete. */
  readonly unfinished: object[];
  /** Writes a list's length and its items. */
  items(list: unknown[]): void;
  /** Writes an array, or else an object's fields, with no regard to its class. */
  plain(value: object): void;
  /** Writes a block: a uint length, and from the next aligned place, the bytes as they are. */
  block(bytes: Uint8Array): void;
  /** Counts an attachment's bytes towards `maxBytes`. */
  charge(size: number): void;
  /** Offers a value to `writeHandle`, and returns whether that has written it. */
  handle(value: object): boolean;
  /** What the message transfers, so far. */
  readonly moved: Set<object>;
}

/** What a `Decoder` needs from its link. */
export interface DecoderOptions {
  classes?: Classes | undefined;
  /** Reads what `writeHandle` wrote. */
  readHandle(): unknown;
}

/** Turns the messages of one `Encoder` back into values. */
export interface Decoder {
  /** The list of the latest message that had one, for the caller to take away. */
  list: unknown[] | undefined;
  /** In an array, since anything can be thrown. */
  failure: [unknown] | undefined;
  /**
   * Reads what `Encoder.message` wrote, and returns its head. If an instance cannot be made, it carries on, and leaves
   * the first such error in `failure`. Without memory, the head and the list are the attachments.
   */
  message(memory: Memory | undefined, start: number, attachments: unknown[] | undefined, hasList: boolean): unknown;
  /** Gives what is in `failure`, and empties that. */
  takeFailure(): unknown;
  uint(): number;
  value(): unknown;
  /** Takes the next attachment. */
  attachment(): unknown;
}

/** What the rest of the codec needs to take from a decoder's message. */
export interface Reader extends Decoder {
  readonly classes: Map<unknown, ClassEntry>;
  /** Gives an object the next number, by which later parts of the message may refer to it. */
  keep<Kept>(object: Kept): Kept;
  /** The same for an object that is made from the values that follow its tag. */
  keepResult(make: () => unknown): unknown;
  items(): unknown[];
  /** Reads fields into an object. */
  fields(target: object): object;
  /** A view on what `Writer.block` wrote. */
  block(): Uint8Array;
}

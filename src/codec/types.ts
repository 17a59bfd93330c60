import type { ClassEntry, Classes } from "./classes.ts";
import type { Memory, Room } from "./memory.ts";

/** What an `Encoder` needs from its link. */
export interface EncoderOptions {
  classes?: Classes | undefined;
  /** The most that a message may take, bulk attachments included and transfers not. */
  maxBytes: number;
  /** Whether all pure data goes in the bytes, whatever its size. */
  inline?: boolean;
  /** Whether its messages only test that a value can be sent. They use up no `transfer` mark and make no handle. */
  isTrial?: boolean;
  /**
   * Asked, once a message, about each function, async iterable, remote object and object of a class that the codec does
   * not know. Either writes it and returns true, or writes nothing and returns false. In a trial it only says which it
   * would do.
   */
  writeHandle(value: object, isTrial: boolean): boolean;
  /** Takes each part of a message but the last, from the encoder's `memory`. That is written over afterwards. */
  onPart?(): void;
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
   * sent, and `rollback` if it throws or is not sent. With `inParts`, a large message goes through `onPart`.
   */
  message(room: Room, head: unknown, list?: unknown[], inParts?: boolean): void;
  /** Lets go of the message. */
  clear(): void;
  /** Gives up a message that will not be sent. */
  rollback(): void;
  /** Writes 0 to 2^53 - 1, seven bits to a byte. */
  uint(n: number): void;
  /** Writes any value. An object may be cut into parts. */
  value(value: unknown): void;
  /** Writes a list's length and its items, all in one part. `hasKeys` says that they are keys and values by turns. */
  items(list: unknown[], hasKeys?: boolean): void;
  /** What the message transfers, so far. */
  readonly moved: Set<object>;
  /** Adds an attachment, which the reader takes with `attachment`. */
  attach(value: unknown): void;
}

/** What the rest of the codec needs to add to an encoder's message. */
export interface Writer extends Encoder {
  readonly inline: boolean;
  readonly classes: Map<unknown, ClassEntry>;
  /** The instances whose `encode` data is being written. The reader cannot make them before it is complete. */
  readonly unfinished: object[];
  readonly isTrial: boolean;
  /** As `items`, but they may be cut into parts. */
  contents(list: unknown[], hasKeys?: boolean): void;
  /** Whether a value could be sent alone. */
  canSend(value: unknown): boolean;
  /** Writes an array, or else an object's fields, with no regard to its class. */
  plain(value: object): void;
  /** Writes a block: a uint length, and from the next aligned place, the bytes as they are. */
  block(bytes: Uint8Array): void;
  /** Counts an attachment's bytes towards `maxBytes`. */
  charge(size: number): void;
  /** Offers a value to `writeHandle`, and returns whether that has written it. */
  handle(value: object): boolean;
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
  /** The first error met in making a message's values. It is in an array, since even `undefined` can be thrown. */
  failure: [unknown] | undefined;
  /**
   * Reads what `Encoder.message` wrote, and returns its head. If an instance cannot be made, it carries on, and leaves
   * the first such error in `failure`. Without memory, the head and the list are the attachments.
   *
   * A message in parts takes one call for each, and is complete after the last. The first part that has attachments
   * must have them all. A message without memory drops the parts before it.
   */
  message(memory: Memory | undefined, start: number, attachments: unknown[] | undefined, hasList: boolean): unknown;
  /** Gives what is in `failure`, and empties that. */
  takeFailure(): unknown;
  uint(): number;
  value(): unknown;
  items(): unknown[];
  /** Takes the next attachment. If the message has lost its attachments, that is its `failure`. */
  attachment(): unknown;
}

/** What the rest of the codec needs to take from a decoder's message. */
export interface Reader extends Decoder {
  readonly classes: Map<unknown, ClassEntry>;
  /** Gives an object the next number, by which later parts of the message may refer to it. */
  keep<Kept>(object: Kept): Kept;
  /** The same for an object that is made from the values that follow its tag. */
  keepResult(make: () => unknown): unknown;
  /** Reads `count` values, now or from later parts. */
  each(count: number, take: (item: unknown) => void): void;
  /** The same for a list of keys and values by turns. */
  pairs(take: (key: never, item: unknown) => void): void;
  /** Runs `step` once the containers read so far are full: at once, or in a later part if they were cut. */
  afterContents(step: () => void): void;
  /** Reads fields into an object. */
  fields(target: object): object;
  /** A view on what `Writer.block` wrote. */
  block(): Uint8Array;
}

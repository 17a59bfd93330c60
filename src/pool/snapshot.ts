import {
  type Classes,
  createDecoder,
  createEncoder,
  type Decoder,
  type Encoder,
  NO_ROOM,
  transfer,
} from "../codec/index.ts";
import { StrettoError } from "../core/errors.ts";
import { crossesByReference } from "../link/references.ts";
import { isRemote } from "../link/remote-state.ts";
import { isStream } from "../link/stream-source.ts";
import { cloneForLater } from "../transport/clone.ts";

/** Arguments as they were at their call. */
export interface Snapshot {
  readonly args: unknown[];
  /**
   * Whether they can be sent a second time. Not with a transfer or a stream, which the first sending uses up, nor with
   * a remote object, which may be disposed once the first worker has released it.
   */
  readonly reusable: boolean;
  /** Whether anything in them crosses by reference. */
  readonly hasReferences: boolean;
  /** The remote objects and stubs in them. */
  readonly remotes: object[];
}

/**
 * Copies the arguments of a call that has to wait, as its link would have. So they are read at the call, what cannot be
 * sent is refused at the call, and transfers are detached at the call. What crosses by reference is kept as it is.
 */
export class Snapshots {
  readonly #encoder: Encoder;
  readonly #decoder: Decoder;
  readonly #references: object[] = [];
  #busy = false;

  constructor(classes: Classes | undefined, maxBytes: number) {
    const writeHandle = (value: object, isTrial: boolean): boolean => {
      if (!crossesByReference(value)) return false;
      if (!isTrial) this.#encoder.uint(this.#references.push(value) - 1);
      return true;
    };
    this.#encoder = createEncoder({ classes, maxBytes, writeHandle });
    this.#decoder = createDecoder({ classes, readHandle: () => this.#references[this.#decoder.uint()] });
  }

  take(args: unknown[]): Snapshot {
    if (this.#busy)
      throw new StrettoError("UNSUPPORTED", "A getter cannot use the pool that is reading it. Read the value first.");
    const encoder = this.#encoder;
    const decoder = this.#decoder;
    this.#busy = true;
    try {
      encoder.message(NO_ROOM, undefined, args);
      const { attachments = [], transfers = [] } = encoder;
      const [cloned, moved] =
        attachments.length + transfers.length > 0 ? cloneForLater(attachments, transfers) : [[], []];
      decoder.message(encoder.memory, encoder.startAt, cloned, true);
      const copy = decoder.list as unknown[];
      decoder.list = undefined;
      if (decoder.failure) throw decoder.takeFailure();
      encoder.clear();
      // The copy has the only reference to what the caller transferred, and to the large buffers that the codec copied.
      // Marking them for transfer saves a second copy when the call is sent. Any object among the arguments can carry
      // the mark.
      const carrier = moved.length > 0 && copy.find((value) => typeof value === "object" && value);
      if (carrier) transfer(carrier, moved as object[]);
      const reusable = moved.length === 0 && !this.#references.some((value) => isRemote(value) || isStream(value));
      const remotes = this.#references.filter(isRemote);
      return { args: copy, reusable, hasReferences: this.#references.length > 0, remotes };
    } catch (error) {
      encoder.rollback();
      throw error;
    } finally {
      this.#busy = false;
      this.#references.length = 0;
    }
  }
}

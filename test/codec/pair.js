import { createDecoder, createEncoder, memoryOf, NO_ROOM } from "../../dist/codec/index.js";

/** An encoder and its decoder, joined as a link would join them. What `isHandle` accepts crosses by reference. */
export function pair({
  inline = false,
  maxBytes = 2 ** 28,
  classes,
  theirClasses = classes,
  isHandle,
  inParts = false,
} = {}) {
  const handles = [];
  const asked = [];
  let parts = [];
  const encoder = createEncoder({
    classes,
    maxBytes,
    inline,
    onPart: () => parts.push(encoder.memory.bytes.slice(encoder.startAt, encoder.at)),
    writeHandle(value, isTrial) {
      if (isTrial) return !!isHandle?.(value);
      asked.push(value);
      if (!isHandle?.(value)) return false;
      encoder.uint(handles.push(value) - 1);
      return true;
    },
  });
  const decoder = createDecoder({ classes: theirClasses, readHandle: () => handles[decoder.uint()] });

  /** Gives the message as the other thread would get it. `isInRoom` says whether it stayed where it began. */
  function encode(value, { room = NO_ROOM, list } = {}) {
    try {
      parts = [];
      encoder.message(room, value, list, inParts);
      const { memory, startAt, at, transfers, attachedBytes } = encoder;
      const attachments = structuredClone(encoder.attachments, { transfer: transfers });
      encoder.clear();
      const isInRoom = memory === room.memory;
      return {
        bytes: memory.bytes.slice(startAt, at),
        parts,
        attachments,
        transfers,
        attachedBytes,
        isInRoom,
        hasList: !!list,
      };
    } catch (error) {
      encoder.rollback();
      throw error;
    }
  }

  function decode({ parts, bytes, attachments, hasList }) {
    let value;
    for (const [i, part] of [...parts, bytes].entries()) {
      // At an offset, and overwritten afterwards, as in a ring.
      const memory = memoryOf(new ArrayBuffer(part.length + 8));
      memory.bytes.set(part, 8);
      value = decoder.message(memory, 8, i === 0 ? attachments : undefined, hasList);
      memory.bytes.fill(0xff);
    }
    if (decoder.failure) throw decoder.takeFailure();
    return value;
  }

  return { encoder, decoder, asked, encode, decode, send: (value) => decode(encode(value)) };
}

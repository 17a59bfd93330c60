// Payloads of plain words, for tests that drive the transport without the codec.

/** Writes words as an encoder would: in the room if they fit, and else in memory of their own. */
export function payloadIn({ memory, startAt, limit }, words, attachments) {
  const bytes = new Uint8Array(Int32Array.from(words).buffer);
  const beside = { attachments, transfers: undefined, attachedBytes: 0 };
  if (!memory || startAt + bytes.length > limit) return { memory: { bytes }, startAt: 0, at: bytes.length, ...beside };
  memory.bytes.set(bytes, startAt);
  return { memory, startAt, at: startAt + bytes.length, ...beside };
}

/** The first words of the payload that an inbox or a mailbox holds. */
export function wordsIn({ memory, startAt }, count) {
  return [...new Int32Array(memory.bytes.slice(startAt, startAt + 4 * count).buffer)];
}

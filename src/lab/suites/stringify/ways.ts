import { messageMethod } from "../../measure/methods/messages.ts";
import { AS_IS, type Method, type Packing } from "../../measure/methods/method.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

const AS_TEXT: Packing = { pack: (value) => JSON.stringify(value), unpack: JSON.parse };

const IN_OBJECT: Packing = {
  pack: (value) => ({ msg: JSON.stringify(value) }),
  unpack: ({ msg }: { msg: string }) => JSON.parse(msg),
};

const AS_BUFFER: Packing = {
  pack: (value) => encoder.encode(JSON.stringify(value)).buffer,
  unpack: (buffer: ArrayBuffer) => JSON.parse(decoder.decode(buffer)),
};

/** The four ways of Lawson's "High-performance Web Worker messages". The first is the baseline. */
export const WAYS: readonly Method[] = [
  messageMethod("raw object", () => AS_IS),
  messageMethod("stringified", () => AS_TEXT),
  messageMethod("stringified, in an object", () => IN_OBJECT),
  messageMethod("stringified, transferred", () => AS_BUFFER, true),
];

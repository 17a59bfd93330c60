// Payloads as bytes, the way an app would write them by hand: binary data as it is, numbers as 64-bit floats,
// a string as UTF-8, and anything else as UTF-8 JSON.
import { digest, type PayloadSpec, payloadBytes, payloadSource } from "../../payloads/index.ts";
import type { Packing, Wiring } from "./method.ts";

/** Puts one kind of payload into bytes, and gets it back. */
export interface ByteCodec {
  /** Writes to the start of shared memory, and gives the length. */
  write(value: unknown, target: Uint8Array): number;
  /** Gives a value that no longer depends on the shared memory. */
  read(source: Uint8Array, length: number): unknown;
  /** Gives a buffer to transfer: the value's own, if it has one. */
  toBuffer(value: unknown): ArrayBuffer;
  fromBuffer(buffer: ArrayBuffer): unknown;
}

function copyIn(bytes: Uint8Array, target: Uint8Array): number {
  target.set(bytes);
  return bytes.length;
}

function copyOut(source: Uint8Array, length: number): ArrayBuffer {
  return new Uint8Array(source.subarray(0, length)).buffer;
}

function floatsIn(bytes: Uint8Array, count: number): Float64Array {
  return new Float64Array(bytes.buffer, bytes.byteOffset, count);
}

/** Several times as fast as `Array.from`, which iterates. */
function toArray(floats: Float64Array): number[] {
  const array = new Array<number>(floats.length);
  for (let i = 0; i < floats.length; i++) array[i] = floats[i];
  return array;
}

const NOTHING: ByteCodec = {
  write: () => 0,
  read: () => null,
  toBuffer: () => new ArrayBuffer(0),
  fromBuffer: () => null,
};

const BUFFER: ByteCodec = {
  write: (buffer: ArrayBuffer, target) => copyIn(new Uint8Array(buffer), target),
  read: copyOut,
  toBuffer: (buffer: ArrayBuffer) => buffer,
  fromBuffer: (buffer) => buffer,
};

const FLOAT64_ARRAY: ByteCodec = {
  write: (floats: Float64Array, target) => copyIn(new Uint8Array(floats.buffer), target),
  read: (source, length) => new Float64Array(copyOut(source, length)),
  toBuffer: (floats: Float64Array<ArrayBuffer>) => floats.buffer,
  fromBuffer: (buffer) => new Float64Array(buffer),
};

const NUMBERS: ByteCodec = {
  write(numbers: number[], target) {
    floatsIn(target, numbers.length).set(numbers);
    return numbers.length * 8;
  },
  read: (source, length) => toArray(floatsIn(source, length / 8)),
  toBuffer: (numbers: number[]) => new Float64Array(numbers).buffer,
  fromBuffer: (buffer) => toArray(new Float64Array(buffer)),
};

function textCodec(toText: (value: unknown) => string, fromText: (text: string) => unknown): ByteCodec {
  const encoder = new TextEncoder();
  const decoder = new TextDecoder();
  // Browsers encode and decode text only in unshared memory.
  let scratch = new Uint8Array(0);
  const scratchLike = (shared: Uint8Array): Uint8Array => {
    if (scratch.length < shared.length) scratch = new Uint8Array(shared.length);
    return scratch;
  };
  return {
    write(value, target) {
      const text = toText(value);
      const { read, written } = encoder.encodeInto(text, scratchLike(target));
      if (read < text.length) throw new RangeError("The payload does not fit its shared memory.");
      return copyIn(scratch.subarray(0, written), target);
    },
    read(source, length) {
      scratchLike(source).set(source.subarray(0, length));
      return fromText(decoder.decode(scratch.subarray(0, length)));
    },
    toBuffer: (value) => encoder.encode(toText(value)).buffer,
    fromBuffer: (buffer) => fromText(decoder.decode(buffer)),
  };
}

/** The codec of a payload, or of a bare signal. */
export function byteCodec(spec: PayloadSpec | undefined): ByteCodec {
  if (!spec) return NOTHING;
  if (spec.kind === "buffer") return BUFFER;
  if (spec.kind === "float64-array") return FLOAT64_ARRAY;
  if (spec.kind === "float-array") return NUMBERS;
  return spec.kind === "string" ? textCodec(String, (text) => text) : textCodec(JSON.stringify, JSON.parse);
}

/** The packing that writes a payload into shared memory from `offset` on. What is sent is its length. */
export function inMemory({ spec, memory }: Wiring, offset: number): Packing {
  const codec = byteCodec(spec);
  const bytes = new Uint8Array(memory as SharedArrayBuffer, offset);
  return {
    pack: (value) => codec.write(value, bytes),
    unpack: (length: number) => codec.read(bytes, length),
  };
}

/** For an error message: why JSON cannot hold the user's payload, or "". It reads 1e999 as Infinity, for example. */
export function jsonLoss(spec: PayloadSpec | undefined): string {
  if (spec?.kind !== "json") return "";
  const value = payloadSource(spec, 0)();
  const isKept = digest(JSON.parse(JSON.stringify(value))) === digest(value);
  return isKept ? "" : " It holds a number too large to be finite, which JSON writes as null.";
}

/** Whether a payload is a buffer or lies on one. */
export function isBinary(spec: PayloadSpec | undefined): boolean {
  return spec?.kind === "buffer" || spec?.kind === "float64-array";
}

/** Room for any payload of this kind and size. Numbers vary in length as JSON, hence the margin. */
export function capacityFor(spec: PayloadSpec | undefined): number {
  if (!spec) return 0;
  if (isBinary(spec) || spec.kind === "string" || spec.kind === "float-array") return payloadBytes(spec);
  const sample = byteCodec(spec).toBuffer(payloadSource(spec, 0)());
  return Math.ceil(sample.byteLength * 1.1) + 1024;
}

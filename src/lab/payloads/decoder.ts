import { getBOMEncoding } from "../libraries/bytes.ts";

/** The decoder for a user's file that begins with `start`: UTF-8, or the UTF-16 that its byte-order mark names. */
export function decoderFor(start: Uint8Array, options?: TextDecoderOptions): TextDecoder {
  return new TextDecoder(getBOMEncoding(start) ?? "utf-8", options);
}

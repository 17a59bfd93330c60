import { requireSharedMemory } from "../core/capabilities.ts";
import { check, checkOptions, ofType } from "../core/options.ts";
import { TYPED_ARRAYS } from "../core/typed-arrays.ts";
import { WRITING } from "./latest.ts";
import { type Allocate, checkCount, HEADER_BYTES, KINDS, SECOND, THIS_FORMAT } from "./structure.ts";

const MAX_BYTES = 2 ** 30;

/** Checks a constructor's arguments, and makes the memory. */
export const allocateChecked: Allocate = (kind, size, copies = 0, type, options = {}) => {
  checkOptions(options, { channels: ofType("number") });
  requireSharedMemory();
  const { channels = 1 } = options;
  // By name, so that the classes of another realm will do.
  const index =
    copies && TYPED_ARRAYS.findIndex(({ name }) => name === (type as Int8ArrayConstructor | undefined)?.name);
  check("type", type, ["a typed array class", () => index >= 0]);
  const unit = copies * TYPED_ARRAYS[index].BYTES_PER_ELEMENT;
  checkCount(`A ${kind}'s size`, size, kind === "Barrier" ? 4096 : Math.floor(MAX_BYTES / (unit || 1)));
  check("channels", channels, [
    "a divisor of the size",
    () => Number.isInteger(channels) && channels > 0 && !(size % channels),
  ]);
  const bytes = HEADER_BYTES + unit * size;
  const words = new Int32Array(new SharedArrayBuffer(bytes), 0, HEADER_BYTES / 4);
  words.set([THIS_FORMAT, bytes, KINDS.indexOf(kind), size, index, channels]);
  if (kind === "Latest") {
    words[WRITING] = 1;
    words[SECOND] = 2;
  }
  return words;
};

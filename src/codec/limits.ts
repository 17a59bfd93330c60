import { FOR_SERVERS } from "../core/build.ts";
import { NodeBuffer } from "../core/platform.ts";

/**
 * Plain objects and arrays may nest this deep. Any other object, such as a Map, counts as two levels. Reading that
 * much fits a Chromium worker's stack, which is the smallest; a writer that runs out of stack first refuses the value.
 */
export const MAX_DEPTH = 1000;

/** A buffer or view of at least this many bytes is posted as an attachment, unless the reader is blocked. */
export const BULK_BYTES = 96 * 1024;

/**
 * The same for a string of at least this many characters. The number is lower in browsers, as Firefox decodes text
 * slowly but posts it without a copy.
 */
export const BULK_CHARS: number = (FOR_SERVERS && NodeBuffer ? 48 : 12) * 1024;

/** The same for a string with characters beyond Latin-1, which the codec would have to copy one at a time. */
export const BULK_WIDE_CHARS = 4096;

/** Strings share a bundle up to this many characters: the most that one decoded string can keep alive. */
export const BUNDLE_CHARS = 4096;

/** A bundle up to this long is copied by a loop, which costs less than a call to the platform's text coders. */
export const LOOP_CHARS = 24;

/** A message is cut into parts of about this many bytes. One takes the reader well under a millisecond. */
export const PART_BYTES = 16 * 1024;

/** An array of only numbers, whose length is within these two limits, is written with no tags, and is never cut. */
export const MIN_PACKED = 8;
export const MAX_PACKED = 128 * 1024;

/** For an array this long, making a string of each index costs several times what the rest of its encoding does. */
export const LONG_ARRAY = 1024;

/** Scratch memory beyond this many bytes is not kept while idle. It holds any view that is not bulk. */
export const IDLE_BYTES = 128 * 1024;

/** An object with more keys is likely a hash table, whose keys V8 collects and sorts anew for each for-in. */
export const FEW_KEYS = 64;

/** The most that a cached shape (an object's key list) may weigh: its keys' characters, and 16 for each key. */
export const SHAPE_WEIGHT = 1024;

/** The same for slot 0, the only one that takes shapes above `SHAPE_WEIGHT`. */
export const HEAVY_SHAPE_WEIGHT = 40 * 1024;

// The first byte of every value, and what follows it. A message has no version of its own: the handshake compares
// `VERSION` in `protocol.ts`, which must change with this format. A uint has seven bits to a byte. A list is a uint
// count and as many values. "Fields" are a list of keys and values by turns. A block is a uint length and, from the
// next aligned offset, that many bytes.

/** Four bytes. */
export const INT = 0;
/** Eight bytes. */
export const FLOAT = 1;
/** Nothing follows this tag, nor the next three. */
export const TRUE = 2;
export const FALSE = 3;
export const NULL = 4;
export const UNDEFINED = 5;
/** A uint length; the characters are in the bundle. */
export const STRING = 6;
/** Its digits, as a string. */
export const BIGINT = 7;
/** A uint: which of this message's objects, counted in the order of their tags. */
export const SEEN = 8;
/** Stands for the value of a field that a getter deleted after its key was written. */
export const ABSENT = 9;
/** The next attachment, which is a string and so does not count as an object. */
export const ATTACHED_STRING = 10;
/** A class name, the instance as its built-in base would be written, and the fields which that leaves out. */
export const INSTANCE = 11;
/** A shape's slot, and a value for each of its keys. */
export const SHAPED = 12;
/** A slot and the list of keys to keep there, then a value for each. */
export const NEW_SHAPE = 13;
/** Fields. */
export const DICTIONARY = 14;
/** A uint length, and as many values. */
export const ARRAY = 15;
/** A uint length, and eight bytes for each number. */
export const NUMBERS = 16;
/** A uint length, and fields: an array with holes or extra keys. */
export const SPARSE = 17;
/** A list of keys and values by turns. */
export const MAP = 18;
/** A list. */
export const SET = 19;
/** Its time, as a value. */
export const DATE = 20;
/** Source and flags. */
export const REGEXP = 21;
/** The primitive. */
export const BOXED = 22;
/**
 * Its class's index, a list of arguments to make it with, and a list of properties, each as `[key, value, enumerable]`.
 */
export const ERROR = 23;
/** A uint that is 0 or else the maximum length plus 1, and a block. */
export const BUFFER = 24;
/** Its class's index, a uint offset, a uint length in bytes, and a list with its buffer. */
export const VIEW = 25;
/** The next attachment. */
export const ATTACHED = 26;
/** Whatever `writeHandle` wrote. */
export const HANDLE = 27;
/**
 * A class name, and a list: what its `encode` returned, and then the error's properties if the value is an error whose
 * own class is an unlisted subclass of the named one.
 */
export const CUSTOM = 28;
/** Its class's index, and a block. */
export const COPIED_VIEW = 29;
/** The end of a part. The value that belongs here starts the next part. */
export const CUT = 30;
/** Its class's index in `host.ts`, and a list: the arguments to make it with, or the entries to append. */
export const REBUILT = 31;
/** From here to `SMALL_INT`: a string whose length is the tag less this. */
export const SHORT_STRING = 32;
/** From here to 255: an integer, the tag less this. */
export const SMALL_INT = 128;

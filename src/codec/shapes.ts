import type { Fields } from "./builtins.ts";
import { HEAVY_SHAPE_WEIGHT, SHAPE_WEIGHT } from "./limits.ts";

/** A shape is an object's list of keys. Both ends cache shapes in this many slots, so a slot is sent as one byte. */
export const SLOTS = 256;

/** Added to a slot when the reader has yet to be told its keys. */
export const FRESH = SLOTS;

/**
 * How many hashes of key lists are remembered before all are forgotten. With more, a list that recurs too seldom to
 * keep its slot would still be given one each time, and push out another.
 */
const MAX_HASHES = SLOTS;

/** The reader's record of a key list. */
export interface Shape {
  keys: string[];
  /** Makes an empty plain object. */
  Plain: new () => Fields;
}

/**
 * Gives a key list a constructor of its own. Its objects then hold their fields inline, and do not share the hidden
 * classes of `{}`, whose table V8 stops adding to once a program has used many different keys.
 */
export function makeShape(keys: string[]): Shape {
  // biome-ignore lint/complexity/useArrowFunction: an arrow function is no constructor
  const Plain = Object.assign(function () {}, { prototype: Object.prototype });
  // A key that has been through an object is interned: it compares by address, and does not keep its bundle alive.
  return { keys: keys.map((key) => Object.keys({ [key]: 0 })[0]), Plain: Plain as unknown as Shape["Plain"] };
}

/**
 * Makes the writer's record of the key lists that the reader holds. The function that it gives returns the slot of a
 * list, plus `FRESH` if it has just been put there, or -1 if it is not cached.
 *
 * A list is let in only when it misses for the second time, so keys that never repeat displace nothing.
 */
export function createShapeCache(): (keys: string[]) => number {
  const shapes: (string[] | undefined)[] = new Array(SLOTS);
  /** For the hash of each list that has come: its slot, or -1 if it has missed once. */
  const slots = new Map<number, number>();
  /**
   * The slot that was last found for a list with the same number of keys and the same length of first key. It is tried
   * first, so most lists need no hash.
   */
  const guesses = new Uint8Array(SLOTS);
  let admitted = 0;

  function holds(slot: number, keys: string[]): boolean {
    const shape = shapes[slot];
    let left = keys.length;
    if (shape?.length !== left) return false;
    while (left-- > 0) if (keys[left] !== shape[left]) return false;
    return true;
  }

  function findByHash(keys: string[]): number {
    let hash = 1;
    let weight = 0;
    for (const key of keys) {
      const length = key.length;
      weight += length + 16;
      if (weight > HEAVY_SHAPE_WEIGHT) return -1;
      const sample = key.charCodeAt(0) ^ (key.charCodeAt(length >> 1) << 8) ^ (key.charCodeAt(length - 1) << 16);
      hash = Math.imul(hash ^ sample ^ (length << 24), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    const known = slots.get(hash);
    if (known !== undefined && holds(known, keys)) return known;
    if (slots.size > MAX_HASHES) slots.clear();
    // The reader fills a cached shape by assignment. For a key of `Object.prototype`, such as `__proto__`, that could
    // run a setter or fail on a frozen property, so a list with such a key is never cached.
    const isRefused = known !== -1 || keys.some((key) => key in Object.prototype);
    const slot = isRefused ? -1 : weight > SHAPE_WEIGHT ? 0 : 1 + (admitted++ % (SLOTS - 1));
    slots.set(hash, slot);
    if (isRefused) return -1;
    shapes[slot] = keys;
    return slot + FRESH;
  }

  return (keys) => {
    const hint = (keys.length + 16 * keys[0]?.length) & (SLOTS - 1);
    if (holds(guesses[hint], keys)) return guesses[hint];
    const slot = findByHash(keys);
    if (slot >= 0) guesses[hint] = slot;
    return slot;
  };
}

import { machine } from "../machine.ts";
import { intrinsicClass, type List, lengthOf } from "./arrays.ts";
import { CallbackLoop, interrupts } from "./callbacks.ts";
import type { Callback } from "./state.ts";

/** Lists up to this long are sorted by insertion, with the very comparisons that V8 makes. Longer ones are merged. */
const SHORT = 63;

/** What a sort is doing: finding the run at the start of a short stretch, inserting its other items, or merging. */
const FINDING_RUN = 0;
const INSERTING = 1;
const CHECKING_ORDER = 2;
const MERGING = 3;

/**
 * One call of `sort` or `toSorted`: a stable sort that can suspend inside and between comparisons. Each of its loops
 * keeps its place in the fields when it is interrupted, and goes on by making the same comparison, whose result it
 * finds in `order`.
 */
export class Sort extends CallbackLoop {
  declare readonly target: List;
  declare readonly size: number;
  declare readonly compare: Callback;
  /** How many items there are, undefined ones included. Those and the holes go last, and are never compared. */
  declare present: number;
  declare readonly values: unknown[];
  /** The first of two stretches, while they are merged. */
  declare readonly spare: unknown[];
  declare phase: number;
  /** The short stretch at hand starts here. `width` is the length of the sorted stretches that are being merged. */
  declare start: number;
  declare width: number;
  /** The next place to fill, and the bounds of the search for it or the heads of the two stretches. */
  declare next: number;
  declare low: number;
  declare high: number;
  declare isDescending: boolean;
  /** The result of the comparison that was interrupted: 1 if its first item goes first, or 0. Otherwise -1. */
  declare order: number;
  /** What that comparison returned, if it did. */
  declare answer: unknown;

  constructor(list: List, typed: boolean, compare: Callback, inPlace: boolean) {
    super();
    const length = lengthOf(list);
    // An engine stores arrays of integers, of floats and of objects differently. Starting with an object fixes the most
    // general kind, so the loops below are optimised for that one kind, whatever is sorted.
    const values: unknown[] = [list];
    values.pop();
    this.target = inPlace ? list : new (intrinsicClass(list, typed))(length);
    this.size = length;
    this.compare = compare;
    this.present = 0;
    for (let i = 0; i < length; i++) {
      if (inPlace && !typed && !(i in list)) continue;
      const item = list[i];
      this.present++;
      if (item !== undefined) values.push(item);
    }
    this.values = values;
    this.spare = values.slice(0, values.length > SHORT ? SHORT : 0);
    this.phase = FINDING_RUN;
    this.start = this.low = this.high = 0;
    this.width = SHORT;
    this.next = 1;
    this.isDescending = false;
    this.order = -1;
    this.answer = undefined;
  }

  protected proceed(answer: unknown): unknown {
    this.order = Number(+(answer as number) < 0);
    return this.run();
  }

  run(): unknown {
    const count = this.values.length;
    while (this.start < count) {
      const end = Math.min(this.start + SHORT, count);
      if (!this.#findRun(end) || !this.#insert(end)) return this.suspend(this.answer);
      // Two stretches of one width are merged as soon as both are sorted, while their items are still in the cache.
      for (; this.width < end && (end % (2 * this.width) === 0 || end === count); this.width *= 2) {
        if (!this.#merge(end)) return this.suspend(this.answer);
      }
      this.phase = FINDING_RUN;
      this.width = SHORT;
      this.start = end;
      this.next = end + 1;
    }
    const { target, values, present, size } = this;
    for (let i = 0; i < present; i++) target[i] = i < count ? values[i] : undefined;
    for (let i = present; i < size; i++) delete target[i];
    return target;
  }

  /** Gives 1 if `a` goes before `b`, 0 if not, and -1 to suspend. The unary plus refuses a BigInt, as `sort` does. */
  #isBefore(a: unknown, b: unknown): number {
    const { order, compare } = this;
    if (order >= 0) {
      this.order = -1;
      return order;
    }
    machine.callee = compare;
    const answer = compare(a, b);
    if (!interrupts(machine, answer)) return +(answer as number) < 0 ? 1 : 0;
    this.answer = answer;
    return -1;
  }

  /** Like the two below, this returns false if it was interrupted. */
  #findRun(end: number): boolean {
    if (this.phase !== FINDING_RUN) return true;
    const { values, start } = this;
    for (; this.next < end; this.next++) {
      const order = this.#isBefore(values[this.next], values[this.next - 1]);
      if (order < 0) return false;
      if (this.next === start + 1) this.isDescending = order > 0;
      else if (order > 0 !== this.isDescending) break;
    }
    for (let i = start, j = this.next - 1; this.isDescending && i < j; i++, j--) {
      const item = values[i];
      values[i] = values[j];
      values[j] = item;
    }
    this.phase = INSERTING;
    this.low = start;
    this.high = this.next;
    return true;
  }

  #insert(end: number): boolean {
    if (this.phase !== INSERTING) return true;
    const { values, start } = this;
    let { next, low, high } = this;
    for (; next < end; low = start, high = ++next) {
      const item = values[next];
      while (low < high) {
        const middle = (low + high) >>> 1;
        const order = this.#isBefore(item, values[middle]);
        if (order < 0) return this.#stopAt(next, low, high);
        if (order > 0) high = middle;
        else low = middle + 1;
      }
      for (let i = next; i > low; i--) values[i] = values[i - 1];
      values[low] = item;
    }
    this.phase = CHECKING_ORDER;
    return true;
  }

  #merge(end: number): boolean {
    const { values, spare, width } = this;
    const first = this.start - (this.start % (2 * width));
    let { next, low, high } = this;
    if (this.phase === CHECKING_ORDER) {
      // One comparison shows stretches that are in order already, as they often are.
      high = first + width;
      const order = high < end ? this.#isBefore(values[high], values[high - 1]) : 0;
      if (order <= 0) return order === 0;
      for (let i = 0; i < width; i++) spare[i] = values[first + i];
      next = first;
      low = 0;
      this.phase = MERGING;
    }
    while (low < width && high < end) {
      const order = this.#isBefore(values[high], spare[low]);
      if (order < 0) return this.#stopAt(next, low, high);
      values[next++] = order > 0 ? values[high++] : spare[low++];
    }
    while (low < width) values[next++] = spare[low++];
    this.phase = CHECKING_ORDER;
    return true;
  }

  #stopAt(next: number, low: number, high: number): false {
    this.next = next;
    this.low = low;
    this.high = high;
    return false;
  }
}

import { machine } from "../machine.ts";
import { CallbackLoop, interrupts } from "./callbacks.ts";
import type { Callback } from "./state.ts";

/** Whether `Replacing` can search for a pattern as the built-in methods would. */
export function isPlainPattern(pattern: unknown, all: boolean): pattern is string | RegExp {
  if (typeof pattern !== "object" || !pattern) return typeof pattern === "string";
  const { prototype } = RegExp;
  const regExp = pattern as RegExp;
  return (
    Object.getPrototypeOf(pattern) === prototype &&
    regExp.exec === prototype.exec &&
    regExp[Symbol.replace] === prototype[Symbol.replace] &&
    (!all || regExp.global)
  );
}

/**
 * One call of `replace` or `replaceAll` with a callback. The language finds all matches before the first callback. This
 * finds each as it is needed. The callback cannot disturb that, since the position is kept in `from`, and a global
 * pattern's `lastIndex` is restored after each search.
 */
export class Replacing extends CallbackLoop {
  declare readonly text: string;
  declare readonly pattern: string | RegExp;
  declare readonly callback: Callback;
  declare readonly isGlobal: boolean;
  /** The result for the text before `copied`. */
  declare result: string;
  declare copied: number;
  /** Where the next search starts. */
  declare from: number;

  constructor(text: string, pattern: string | RegExp, callback: Callback, all: boolean) {
    super();
    this.text = text;
    this.pattern = pattern;
    this.callback = callback;
    this.isGlobal = typeof pattern === "string" ? all : pattern.global;
    this.result = "";
    this.copied = this.from = 0;
    if (typeof pattern !== "string" && this.isGlobal) pattern.lastIndex = 0;
  }

  protected proceed(replacement: unknown): unknown {
    this.result += `${replacement}`;
    return this.run();
  }

  run(): unknown {
    const { text, callback } = this;
    while (this.from <= text.length) {
      const match = this.#search();
      if (!match) break;
      const { index, groups, 0: matched } = match;
      this.result += text.slice(this.copied, index);
      this.copied = index + matched.length;
      this.from = this.isGlobal ? this.copied + (matched ? 0 : this.#stepAt(index)) : text.length + 1;
      machine.callee = callback;
      let replacement: unknown;
      if (groups) replacement = callback(...match, index, text, groups);
      else if (match.length === 1) replacement = callback(matched, index, text);
      else if (match.length === 2) replacement = callback(matched, match[1], index, text);
      else if (match.length === 3) replacement = callback(matched, match[1], match[2], index, text);
      else replacement = callback(...match, index, text);
      if (interrupts(machine, replacement)) return this.suspend(replacement);
      this.result += `${replacement}`;
    }
    return this.result + text.slice(this.copied);
  }

  #search(): RegExpExecArray | null {
    const { text, pattern } = this;
    if (typeof pattern === "string") {
      const index = text.indexOf(pattern, this.from);
      const match = [pattern] as RegExpExecArray;
      match.index = index;
      return index < 0 ? null : match;
    }
    if (!this.isGlobal) return pattern.exec(text);
    const { lastIndex } = pattern;
    pattern.lastIndex = this.from;
    const match = pattern.exec(text);
    pattern.lastIndex = lastIndex;
    return match;
  }

  /** How far the search moves on after an empty match. */
  #stepAt(index: number): number {
    const { text, pattern } = this;
    const isUnicode = typeof pattern !== "string" && (pattern.unicode || pattern.unicodeSets);
    return isUnicode && (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
  }
}

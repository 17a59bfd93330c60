import { encode, type SourceMapSegment } from "@jridgewell/sourcemap-codec";
import { isAnonymous, type Node } from "../ast.ts";
import type { Positions } from "../positions.ts";

/** A stretch of the source. An empty one only says where the text after it came from. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Output, as a tree that is flattened once: new text, and stretches of the source. */
export type Code = string | Span | readonly Code[];

/** A template of code. */
export function js(texts: TemplateStringsArray, ...parts: Array<Code | number>): Code {
  return texts.flatMap((text, i) => [text, typeof parts[i] === "number" ? String(parts[i]) : (parts[i] ?? "")]);
}

/** Code with commas between. */
export function list(parts: readonly Code[]): Code {
  return parts.map((part, i) => (i > 0 ? [", ", part] : part));
}

/** Makes stack traces name this offset for the text that follows. */
export function at(offset: number): Span {
  return { start: offset, end: offset };
}

/** A string literal. */
export function quote(text: string): string {
  return JSON.stringify(text);
}

/**
 * Wraps an expression so that it can be put anywhere. A comma expression gets parentheses, and an anonymous function
 * becomes `(0, fn)`, so that it does not take the name of a temporary that it is assigned to.
 */
export function portable(node: Node, code: Code): Code {
  if (isAnonymous(node)) return js`(0, ${code})`;
  return node.type === "SequenceExpression" ? js`(${code})` : code;
}

/** An anonymous function or class with the name that a key gives it. */
export function named(key: string, code: Code): Code {
  // Use a plain key where possible: with a computed one, V8 overwrites a class's own static `name`.
  const isPlain = key.startsWith('"') && key !== '"__proto__"';
  return js`{ ${isPlain ? key : `[${key}]`}: ${code} }[${key}]`;
}

/** Gives the text of some code, and the mappings of its source map, with one for each token of the source. */
export function flatten(code: Code, source: string, positions: Positions): { text: string; mappings: string } {
  const pieces: string[] = [];
  const lines: SourceMapSegment[][] = [[]];
  let column = 0;
  const map = (line: number, sourceColumn: number): void => {
    const segments = lines[lines.length - 1];
    if (segments.at(-1)?.[0] === column) segments.pop();
    segments.push([column, 0, line, sourceColumn]);
  };
  const isWord = (char: number): boolean =>
    ((char | 32) - 97) >>> 0 < 26 || (char - 48) >>> 0 < 10 || char === 95 || char === 36;

  const stack: Code[] = [code];
  for (let part = stack.pop(); part !== undefined; part = stack.pop()) {
    if (typeof part === "string") {
      // New text has no line breaks.
      pieces.push(part);
      column += part.length;
    } else if ("start" in part) {
      let [line, sourceColumn] = positions.locate(part.start);
      pieces.push(source.slice(part.start, part.end));
      map(line, sourceColumn);
      for (let i = part.start, inWord = false; i < part.end; i++) {
        const char = source.charCodeAt(i);
        const wasInWord: boolean = inWord;
        inWord = isWord(char);
        if (char > 32 && !(inWord && wasInWord)) map(line, sourceColumn);
        column++;
        sourceColumn++;
        if (char !== 10) continue;
        lines.push([]);
        line++;
        column = sourceColumn = 0;
      }
    } else for (let i = part.length - 1; i >= 0; i--) stack.push(part[i]);
  }
  return { text: pieces.join(""), mappings: encode(lines) };
}

import { printParseErrorCode, visit } from "../libraries/jsonc-parser.ts";
import { decoderFor } from "./decoder.ts";

/** The largest JSON file that is measured. The fewest round trips that give an interval take minutes beyond it. */
export const MAX_JSON_BYTES = 32 * 2 ** 20;

/** Text that is not JSON. Its message is a clause: "it is not valid JSON (a comma is missing at line 2, column 3)". */
export class JsonError extends Error {
  override name = "JsonError";
  /** Where the faulty token starts, counted from 1. */
  readonly line: number;
  readonly column: number;

  constructor(fault: string, line: number, column: number) {
    super(`it is not valid JSON (${fault} at line ${line}, column ${column})`);
    this.line = line;
    this.column = column;
  }
}

/** The locator's codes in words. Any other code is a token that has no place in JSON. */
const FAULTS: Record<string, string> = {
  PropertyNameExpected: "a name in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  CloseBraceExpected: 'a "}" is missing',
  CloseBracketExpected: 'a "]" is missing',
  EndOfFileExpected: "more text follows the value",
  InvalidCommentToken: "there is a comment",
  UnexpectedEndOfComment: "there is a comment",
  UnexpectedEndOfString: "a closing quote is missing from the string",
  UnexpectedEndOfNumber: "digits are missing from the number",
  InvalidUnicode: "\\u lacks its four hex digits in the string",
  InvalidEscapeCharacter: "a backslash starts no escape in the string",
  InvalidCharacter: "a tab or control character is not escaped in the string",
};

/** Finds the first fault. `JSON.parse` cannot be asked: each engine words its errors differently, and some give no place. */
function locateFault(text: string): JsonError {
  let lastOpened = [1, 1];
  const opened = (_offset: number, _length: number, line: number, column: number): void => {
    lastOpened = [line + 1, column + 1];
  };
  const onError = (code: number, offset: number, length: number, line: number, column: number): never => {
    const token = JSON.stringify(text.slice(offset, offset + Math.min(length, 20)));
    // UTF-16 without a byte-order mark reads as UTF-8 with a zero in every other place.
    const stray = token.includes("\\u0000") ? "save it as UTF-8: there is a zero byte" : `${token} is unexpected`;
    throw new JsonError(FAULTS[printParseErrorCode(code)] ?? stray, line + 1, column + 1);
  };
  try {
    visit(text, { onError, onArrayBegin: opened, onObjectBegin: opened }, { disallowComments: true });
  } catch (error) {
    if (error instanceof JsonError) return error;
  }
  // The locator recurses, and ran out of stack before it reached the fault.
  return new JsonError("it is nested too deeply", lastOpened[0], lastOpened[1]);
}

function textOf(source: string | Uint8Array): string {
  if (typeof source === "string") return source.replace(/^\uFEFF/, "");
  try {
    return decoderFor(source, { fatal: true }).decode(source);
  } catch (cause) {
    throw new Error("it is not UTF-8 or UTF-16 text; save it as UTF-8", { cause });
  }
}

/**
 * Reads one JSON value from pasted text or a file's bytes, and gives it with its text, less any byte-order mark.
 * Throws the reason as a clause: a {@link JsonError} for bad syntax, an `Error` if the source is empty or no text.
 */
export function readJson(source: string | Uint8Array): { text: string; value: unknown } {
  const text = textOf(source);
  if (text.trim() === "") throw new Error("it is empty");
  try {
    return { text, value: JSON.parse(text) };
  } catch {
    throw locateFault(text);
  }
}

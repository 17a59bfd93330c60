import type { Node } from "../ast.ts";
import { traced } from "./calls.ts";
import { type Code, js } from "./code.ts";
import type { Context } from "./context.ts";

/**
 * The variables of a `for…of`. An array is read by index, and its `cursor` is null; if it is sure to be one, there is
 * none.
 */
export interface Iteration {
  readonly list: Code;
  readonly cursor: Code | undefined;
  readonly index: Code;
  /** Holds what the cursor has given, until its value has been taken; or the list's length. */
  readonly step: Code;
}

/** The code that gives a `for…of` its cursor. */
export function cursorFor({ names: { runtime } }: Context, list: Code): Code {
  return js`${runtime}.iterate(${list}, ${list}[${runtime}.iterator])`;
}

/**
 * The test for whether a `for…of` must stop: because it is over, or, with the signal set, since its iterator has
 * suspended.
 */
export function iterationStops(context: Context, loop: Node, { list, cursor, index, step }: Iteration): Code {
  const { runtime, chain } = context.names;
  if (!cursor) return js`${index} >= ${list}.length`;
  const isOver = js`${index} >= (${step} = ${list}.length) && (${index} === ${step} || ${runtime}.recheck(${list}))`;
  // The engine builds a built-in iterator into the loop, if the loop itself calls it.
  const advance = js`${cursor}.builtIn ? ${cursor}.builtIn.next() : ${traced(context, loop.right, js`${cursor}.advance(${chain})`)}`;
  return js`${cursor} ? (${step} = ${advance}).done : ${isOver}`;
}

export function nextItem({ list, cursor, index, step }: Iteration): Code {
  return js`${cursor ? js`${cursor} ? ${step}.value : ` : ""}${list}[${index}++]`;
}

/** The code that starts a `catch` block, and gives its error. */
export function caught({ names, development }: Context, error: Code): Code {
  return js`${development ? names.development : names.runtime}.caught(${names.chain}, ${error})`;
}

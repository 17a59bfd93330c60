import type { Callees } from "../analysis/callees.ts";
import { COST, type Costs } from "../analysis/costs.ts";
import type { Points } from "../analysis/points.ts";
import type { Scopes } from "../analysis/scopes.ts";
import type { Parsed } from "../parse.ts";
import { type Code, js } from "./code.ts";
import type { Names } from "./names.ts";
import type { Preamble } from "./preamble.ts";
import type { Printer } from "./printer.ts";

/** All that is known of a file, and where its output is put together. */
export interface Context {
  readonly source: string;
  readonly parsed: Parsed;
  readonly scopes: Scopes;
  readonly callees: Callees;
  readonly points: Points;
  readonly costs: Costs;
  readonly printer: Printer;
  readonly names: Names;
  readonly preamble: Preamble;
  /** Whether calls are to be timed and traced. */
  readonly development: boolean;
}

/** How a compiled function knows that it is the one being called on the chain. */
export interface Self {
  /** The function. */
  readonly value: Code;
  /** Whether `value` holds only at the function's very start. */
  readonly isFleeting?: boolean;
  /** The function's chain, if something has taken that for it already. */
  readonly chain?: Code;
}

/** The test of a preemption point that is not a call. It is true only once nothing was left, so any budget lets one pass. */
export function mustSuspend({ chain }: Names, cost: number): Code {
  return js`(${chain}.budget -= ${cost}) < ${1 - cost} && ${chain}.tick()`;
}

/**
 * The test with which a function starts. `chain` holds the machine, and is changed only if the function is off the chain.
 * It is false if the function is to be resumed, or must suspend at once. The usual cases are written out, since the engine
 * often would not merge them in; and the rest is written so that the engine can tell that `chain` is a constant.
 */
export function starts(names: Names, fn: Code, pass: string | undefined, counts: boolean): Code {
  const { chain, result, runtime } = names;
  const hasBudget = counts ? js` && (${chain}.budget -= ${COST.entry}) > 0` : "";
  const isUsual = pass
    ? js`${pass} === ${chain}${hasBudget}`
    : js`${chain}.callee === ${fn}${hasBudget} && !(${chain}.callee = null)`;
  const joined = counts ? js`${names.enter}(${fn}${pass ? `, ${pass}` : ""})` : js`${names.join}(${fn})`;
  const isUnnamed = js`${pass ? js`${pass} !== ${chain} && ` : ""}!${chain}.callee && (${chain} = ${runtime}.off)`;
  return js`${isUsual} || ${isUnnamed} || (${result} = ${joined}) === ${chain} || ${result} && (${chain} = ${runtime}.off)`;
}

/** The statements that set the chain of a function that is starting, and that is never resumed by a call. */
export function joinChain({ names }: Context, self: Self, takesPass: boolean): Code {
  const { chain, machine, join } = names;
  if (self.chain) return js`var ${chain} = ${self.chain}; `;
  if (self.isFleeting) return js`var ${chain} = ${join}(${self.value}); `;
  const test = takesPass
    ? js`${names.pass} === ${chain}`
    : js`${chain}.callee === ${self.value} && !(${chain}.callee = null)`;
  return js`var ${chain} = ${machine}; ${test} || (${chain} = ${join}(${self.value})); `;
}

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
  /** Whether `value` reads the machine's `callee`, and so gives the function only until it has joined the chain. */
  readonly isFleeting?: boolean;
  /** The function's chain, if a field's initialiser has joined it already, as in some constructors. */
  readonly chain?: Code;
}

/**
 * The test of a preemption point that is not a call. It asks the scheduler only if the budget was spent before this
 * point's cost was taken. So even a budget of 1 gets past one point, and the job makes progress.
 */
export function mustSuspend({ chain }: Names, cost: number): Code {
  return js`(${chain}.budget -= ${cost}) < ${1 - cost} && ${chain}.tick()`;
}

/**
 * The test with which a function in direct style starts. It is false if the function is to be resumed, or must suspend
 * at once. `chain` starts as the machine, and becomes `off` if the call is off the chain.
 *
 * The usual cases are written out, since the engine often does not inline `join` or `enter`. Their result is only
 * compared with `chain`, and never assigned to it, so that the optimiser can treat `chain` as a constant.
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

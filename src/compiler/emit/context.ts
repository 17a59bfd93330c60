import type { Callees } from "../analysis/callees.ts";
import type { Costs } from "../analysis/costs.ts";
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

/** The chain of a function that is starting, with no preemption point. */
export function joinChain({ names }: Context, self: Self, takesPass: boolean): Code {
  return self.chain ?? js`${names.join}(${self.value}${takesPass ? `, ${names.pass}` : ""})`;
}

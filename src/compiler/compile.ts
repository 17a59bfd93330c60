import { isDerivedConstructor } from "./analysis/constructors.ts";
import type { Unit } from "./analysis/scopes.ts";
import { pauses } from "./ast.ts";
import { compileDirect, compileFrameless } from "./direct/function.ts";
import { planDirect } from "./direct/plan.ts";
import type { Code } from "./emit/code.ts";
import type { Context, Self } from "./emit/context.ts";
import { needsStandIn } from "./emit/signature.ts";
import { compileAsyncGenerator, compileGenerator } from "./yielding/generators.ts";
import { compileMoved } from "./yielding/moved-body.ts";

/** Compiles a function in the fastest shape that is right for it. */
export function compileFunction(context: Context, unit: Unit, self: Self): Code {
  const { node: fn } = unit;
  if (fn.generator) return fn.async ? compileAsyncGenerator(context, unit, self) : compileGenerator(context, unit);
  if (!(fn.async && pauses(fn.body)) && !context.points.has(fn.body) && !fn.params.some(needsStandIn)) {
    return compileFrameless(context, unit, self);
  }
  const plan = planDirect(context, unit, !!self.isFleeting);
  return plan ? compileDirect(context, unit, plan, self) : compileMoved(context, unit, self);
}

/** Whether a function is a constructor whose `super()` would have to move, which TypeScript does not allow. */
export function movesSuperCall(context: Context, unit: Unit): boolean {
  return isDerivedConstructor(unit.node) && context.points.has(unit.node.body) && !planDirect(context, unit, false);
}

// Compiles the functions that are generators in the source. The runtime's side is in generators.ts and
// async-generators.ts of scheduler/runtime.
import { COST } from "../analysis/costs.ts";
import type { Unit } from "../analysis/scopes.ts";
import { statementsOf, targetsOf } from "../ast.ts";
import { type Code, js } from "../emit/code.ts";
import { type Context, mustSuspend, type Self } from "../emit/context.ts";
import { bodyAsWritten, withBody } from "../emit/signature.ts";
import { moveBody } from "./moved-body.ts";
import { Yields } from "./yields.ts";

export function compileGenerator(context: Context, unit: Unit): Code {
  const { names, costs } = context;
  const { chain, runtime } = names;
  const { node: fn, scopes } = unit;
  const yields = new Yields(context, unit);
  const body = bodyAsWritten(context, fn);
  const counts = costs.countsOnEntry(fn) || context.points.hasCall(fn.body);
  const start = counts ? js`if (${mustSuspend(names, COST.entry)}) ${yields.suspend()}; ` : "";
  // The `try` below puts the body in a block. There a function declaration could not share its name with a variable, or
  // with a function in an inner block. Such a body goes without the `try`.
  const fitsBlock =
    !unit.hasBlockFunction &&
    statementsOf(fn.body).every(
      ({ type, id }) => type !== "FunctionDeclaration" || !scopes[0].bindings.get(id.name)?.redeclared,
    );
  return withBody(
    context,
    fn,
    [],
    [
      js`var ${chain} = ${runtime}.rejoin(); ${yields.declarations()}`,
      fitsBlock ? js`try { ${start}${body} } finally { ${runtime}.leave(${chain}); }` : [start, body],
    ],
  );
}

export function compileAsyncGenerator(context: Context, unit: Unit, self: Self): Code {
  const { names } = context;
  const { runtime } = names;
  const { node: fn } = unit;
  // The signature stays, since it runs when the generator is made. So the body takes the variables that it has set.
  const variables = [...new Set(fn.params.flatMap(targetsOf).map(({ name }) => name))].filter(
    (name) => name !== "this",
  );
  const { captured, started } = moveBody(context, unit, self, () => variables, variables);
  const [steps, error] = [names.local("steps"), names.local("error")];
  const answer = (code: Code): Code => js`${steps}.next(${code} ${steps}.value)`;
  const rethrow = js`catch (${error}) { ${steps}.throw(${error}); }`;
  return withBody(
    context,
    fn,
    [],
    [
      captured,
      js`for (var ${steps} = ${runtime}.steps(${started}); ${steps}.ask() < 3; ) `,
      js`try { if (${steps}.kind === 0) ${answer("await")}; else if (${steps}.kind === 1) ${answer("yield")}; else ${answer("yield*")}; } ${rethrow} `,
      js`finally { if (${steps}.closes()) { while (${steps}.kind === 0) try { ${answer("await")}; } ${rethrow} if (!${steps}.isClosed) continue; } } `,
      js`if (${steps}.kind === 3) return ${steps}.value;`,
    ],
  );
}

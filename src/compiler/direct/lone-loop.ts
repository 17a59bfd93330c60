import type { Binding, Unit } from "../analysis/scopes.ts";
import { contains, type Node, walkOwn } from "../ast.ts";
import { type Code, js, list } from "../emit/code.ts";
import type { Context } from "../emit/context.ts";
import { Frame } from "./frame.ts";
import { type Numeric, numericOf, showNumbers } from "./numbers.ts";
import { Statements } from "./statements.ts";

/**
 * Compiles one loop of a generator in direct style. To suspend, the code breaks out of the loop, yields, and enters the
 * loop again, since a `yield` inside a loop makes the engine put the numbers that change in it on the heap. `suspend`
 * gives the code that suspends, given the arguments for the runtime's `take`.
 */
export function compileLoop(context: Context, unit: Unit, statement: Node, suspend: (args: Code) => Code): Code {
  const { names, points, scopes } = context;
  const { point, result } = names;
  const frame = new Frame(context, unit, statement);
  const body = frame.sequence(() => new Statements(frame).add(statement));

  const changed = new Set<Binding>();
  const hoisted = new Set<string>();
  walkOwn(statement, (node) => {
    const binding = node.type === "Identifier" ? scopes.bindingOf(node) : undefined;
    if (binding?.scope.owner !== unit) return;
    if (binding.kind === "var") hoisted.add(binding.name);
    const isReady = binding.kind === "var" || (binding.readyAt <= statement.start && !binding.scope.node.cases);
    if (isReady && binding.writes.includes(node) && !contains(statement, binding.scope.node)) changed.add(binding);
  });
  const numbers = showNumbers(names, [
    ...[...frame.variables.slots].map(([name, { numeric }]): [string, Numeric] => [name, numeric]),
    ...[...changed].map((binding): [string, Numeric] => [
      binding.name,
      numericOf(binding, points) === "no" ? "no" : "likely",
    ]),
  ]);
  const done = names.fresh("done");
  return [
    js`{ let ${list([`${point} = 0`, ...frame.variables.declarators()])}; ${hoisted.size > 0 ? `var ${[...hoisted].join(", ")}; ` : ""}`,
    js`${done}: for (;;) { ${list(numbers)}; ${frame.exit}: { ${body}break ${done}; } `,
    js`${result} = ${suspend(frame.innerTries.length > 0 ? `${point}, [${frame.innerTries.join(", ")}]` : "")}; } }`,
  ];
}

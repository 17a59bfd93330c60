import { type Node, statementsOf } from "../ast.ts";
import { type Code, js } from "../emit/code.ts";
import type { Adder } from "./adder.ts";

/** Whether a statement never goes on to the next. */
function endsFlow(node: Node | undefined): boolean {
  if (node?.type === "BlockStatement") return endsFlow(statementsOf(node).at(-1));
  return /^(Break|Continue|Return|Throw)Statement$/.test(node?.type ?? "");
}

/**
 * Rewrites a `switch`. Resuming runs it again with the saved value, enters the same case, and skips the cases that it
 * had fallen through. That needs `case` labels that give the same values each time. If they might not, a first `switch`
 * evaluates them once and saves the number of the case, and a second one switches on that number.
 */
export function addSwitch(adder: Adder, node: Node): void {
  const { frame, expressions } = adder;
  const { printer, scopes } = frame.context;
  const isFixed = ({ test }: Node): boolean => {
    const binding = test?.type === "Identifier" ? scopes.bindingOf(test) : undefined;
    if (binding) return scopes.isConstant(binding) && binding.scope.node.type === "Program";
    return !test || (test.type === "Literal" && !Reflect.has(test, "regex"));
  };
  const isDirect = node.cases.every(isFixed);
  const labelOf = ({ test }: Node): Code => (test ? js`case ${printer.print(test)}: ` : "default: ");
  const isEmpty = (clause: Node): boolean => statementsOf(clause).length === 0;

  const chosen = frame.variables.temporary(true);
  const discriminant = expressions.value(node.discriminant);
  if (isDirect) frame.plain(js`${chosen} = ${discriminant}; `);
  else {
    const tests = node.cases.map((clause, i) => [labelOf(clause), isEmpty(clause) ? "" : `${chosen} = ${i}; break; `]);
    frame.plain(js`${chosen} = -1; switch (${discriminant}) { ${tests}} `);
  }

  const print = (clause: Node, i: number): Code => {
    const body = frame.sequence(() => adder.addAll(clause));
    if (isEmpty(clause)) return isDirect ? labelOf(clause) : "";
    const fallsThrough = i < node.cases.length - 1 && !endsFlow(statementsOf(clause).at(-1));
    return [
      isDirect ? labelOf(clause) : `case ${i}: `,
      fallsThrough ? js`if (${frame.isAtMost(frame.points)}) { ${body}} ` : body,
    ];
  };
  frame.scope(scopes.declaredBy(node), () => frame.compound(() => js`switch (${chosen}) { ${node.cases.map(print)}} `));
}

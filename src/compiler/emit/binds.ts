import { calleeOf, methodName } from "../analysis/callees.ts";
import type { Mark } from "../analysis/marks.ts";
import { isFunction, type Node, unwrap, walk } from "../ast.ts";
import { js } from "./code.ts";
import type { Context } from "./context.ts";

/** Whether a `?.` before a member could skip it. */
function isOptional(node: Node): boolean {
  return (
    !!node.optional || (/^(Member|Call)Expression$/.test(node.type) && isOptional(unwrap(node.object ?? node.callee)))
  );
}

/**
 * Has each `fn.bind(…)` record its target, in marked functions and outside all functions. The calls that are on the
 * chain see to that themselves. Returns whether there were any.
 */
export function recordBinds({ parsed, scopes, points, printer, names }: Context, marks: Map<Node, Mark>): boolean {
  let found = false;
  const isInMarkedCode = (node: Node): boolean => {
    let outer = node.parent;
    while (outer && !isFunction(outer) && outer.type !== "WithStatement") outer = outer.parent;
    return !outer || (marks.has(outer) && !scopes.functions.get(outer)?.dynamic);
  };
  walk(parsed.program, (node) => {
    if (node.type !== "CallExpression" || points.isCall(node) || isOptional(node)) return;
    const callee = calleeOf(node);
    if (callee.type !== "MemberExpression" || methodName(callee) !== "bind" || callee.object.type === "Super") return;
    if (!isInMarkedCode(node)) return;
    found = true;
    printer.replace(callee, () => js`${names.runtime}.binder((${printer.print(callee.object)}))`);
  });
  return found;
}

import { isArrow, isFunction, type Node, statementsOf, unwrap, walk, walkOwn } from "../ast.ts";
import type { Unit } from "./scopes.ts";

/** Whether a function is a class's constructor. */
export function isConstructor(fn: Node): boolean {
  return fn.parent?.kind === "constructor" && fn.parent.value === fn;
}

export function isDerivedConstructor(fn: Node): boolean {
  return isConstructor(fn) && !!fn.parent.parent.parent.superClass;
}

/** Whether a unit shares the `this` of a derived class's constructor, which does not exist until `super()`. */
export function isInDerivedConstructor({ node, parent }: Unit): boolean {
  return isArrow(node) ? !!parent && isInDerivedConstructor(parent) : isDerivedConstructor(node);
}

const isSuperCall = (node: Node): boolean => node.type === "CallExpression" && unwrap(node.callee).type === "Super";

/** Whether a statement or expression cannot end without having called `super()`. */
function callsSuper(node: Node | null | undefined): boolean {
  if (!node) return false;
  switch (node.type) {
    case "ExpressionStatement":
      return callsSuper(node.expression);
    case "SequenceExpression":
      return node.expressions.some(callsSuper);
    case "VariableDeclaration":
      return node.declarations.some(({ init }) => callsSuper(init));
    case "BlockStatement":
      return statementsOf(node).some(callsSuper);
    case "IfStatement":
    case "ConditionalExpression":
      return callsSuper(node.test) || (callsSuper(node.consequent) && callsSuper(node.alternate));
    case "ForStatement":
      return callsSuper(node.init);
    default:
      return isSuperCall(unwrap(node));
  }
}

/**
 * In a derived class's constructor, the part after which `this` is sure to exist: a statement of its body, or one of
 * the expressions that a minifier has joined into such a statement. The constructor can suspend only after that.
 */
export function superStatementOf(fn: Node): Node | undefined {
  if (!isDerivedConstructor(fn)) return undefined;
  const statement = statementsOf(fn.body).find(callsSuper);
  const joined = statement?.type === "ExpressionStatement" ? statement.expression.expressions : undefined;
  return joined?.find(callsSuper) ?? statement;
}

/** The `super` of each `super()` in a constructor. */
export function superCalleesOf(fn: Node): Node[] {
  const callees: Node[] = [];
  walk(fn, (node) => {
    if (isSuperCall(node)) callees.push(unwrap(node.callee));
    return node === fn || isArrow(node) || !isFunction(node);
  });
  return callees;
}

export function returnsValue(fn: Node): boolean {
  let found = false;
  walkOwn(fn.body, ({ type, argument }) => {
    found ||= type === "ReturnStatement" && !!argument;
  });
  return found;
}

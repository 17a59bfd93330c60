import { isFunction, type Node, unwrap } from "../ast.ts";

/** Whether evaluating an expression runs none of the user's code. `isVariable` says that of a name. */
export function isInert(expression: Node, isVariable: (identifier: Node) => boolean = () => false): boolean {
  const node = unwrap(expression);
  const all = (...parts: Array<Node | null>): boolean => parts.every((part) => !part || isInert(part, isVariable));
  switch (node.type) {
    case "Identifier":
      return node.name === "undefined" || isVariable(node);
    case "Literal":
    case "ThisExpression":
      return true;
    case "TemplateLiteral":
      return node.expressions.length === 0;
    case "ArrayExpression":
      return all(...node.elements);
    case "ObjectExpression":
      return node.properties.every(({ type, computed, value }) => type === "Property" && !computed && all(value));
    case "UnaryExpression":
      return /^(!|typeof|void)$/.test(node.operator) ? all(node.argument) : node.argument.type === "Literal";
    case "BinaryExpression":
      return /^[!=]==$/.test(node.operator) && all(node.left, node.right);
    case "LogicalExpression":
      return all(node.left, node.right);
    case "ConditionalExpression":
      return all(node.test, node.consequent, node.alternate);
    default:
      return isFunction(node);
  }
}

/** Whether a parameter is a name with a default that is a plain constant. */
export function hasInertDefault({ type, left, right }: Node): boolean {
  const isConstant = (node: Node): boolean =>
    node.type === "Literal" ||
    (node.type === "UnaryExpression" && node.argument.type === "Literal") ||
    (node.elements ?? node.properties)?.length === 0;
  return type === "AssignmentPattern" && left.type === "Identifier" && isConstant(unwrap(right));
}

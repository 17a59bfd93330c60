import { visitorKeys } from "oxc-parser";

/** An ESTree node, with the fields that the compiler reads. Which of them a node has depends on its `type`. */
export interface Node {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  /** Set by `linkParents`. */
  parent: Node;
  readonly alternate: Node | null;
  readonly argument: Node;
  readonly arguments: Node[];
  readonly async: boolean;
  readonly await: boolean;
  readonly block: Node;
  /** For a block, a program or a class body, use `statementsOf`. */
  readonly body: Node;
  readonly callee: Node;
  readonly cases: Node[];
  readonly computed: boolean;
  /** For a case, use `statementsOf`. */
  readonly consequent: Node;
  readonly cooked?: string;
  readonly declaration?: Node | null;
  readonly declarations: Node[];
  readonly declare?: boolean;
  readonly decorators?: Node[];
  readonly delegate?: boolean;
  readonly directive?: string | null;
  readonly discriminant: Node;
  readonly elements: Array<Node | null>;
  readonly expression: Node;
  readonly expressions: Node[];
  readonly finalizer: Node | null;
  readonly generator: boolean;
  readonly handler: Node | null;
  readonly id: Node;
  readonly init: Node | null;
  readonly key: Node;
  readonly kind: string;
  readonly label: Node | null;
  readonly left: Node;
  readonly local: Node;
  readonly meta: Node;
  readonly method: boolean;
  readonly name: string;
  readonly object: Node;
  readonly operator: string;
  readonly optional: boolean;
  readonly param: Node | null;
  readonly parameter: Node;
  readonly params: Node[];
  readonly properties: Node[];
  readonly property: Node;
  readonly quasi: Node;
  readonly quasis?: Node[];
  readonly right: Node;
  readonly shorthand: boolean;
  readonly static: boolean;
  readonly superClass: Node | null;
  readonly tag: Node;
  readonly test: Node | null;
  readonly typeAnnotation?: Node | null;
  readonly update: Node | null;
  /** A node, except in a literal. */
  readonly value: Node;
}

const TYPE_KEYS = new Set([
  "typeAnnotation",
  "typeParameters",
  "typeArguments",
  "returnType",
  "superTypeArguments",
  "implements",
]);
const TYPE_ONLY = /^TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|IndexSignature|Abstract|EmptyBody)/;
const TYPE_WRAPPER = /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TSTypeAssertion$/;

/** A node's children that exist at run time, in source order. */
export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  if (node.declare || (node.type.startsWith("TS") && TYPE_ONLY.test(node.type))) return children;
  let sorted = true;
  for (const key of visitorKeys[node.type] ?? []) {
    const value: Node | Array<Node | null> | null = Reflect.get(node, key);
    // A shorthand's key is the same text as its value.
    if (!value || TYPE_KEYS.has(key) || (key === "key" && node.shorthand)) continue;
    for (const child of Array.isArray(value) ? value : [value]) {
      if (!child) continue;
      if (children.length > 0 && child.start < children[children.length - 1].start) sorted = false;
      children.push(child);
    }
  }
  return sorted ? children : children.sort((a, b) => a.start - b.start);
}

/** Visits a node and all below it, parents first. Where `visit` returns false, it goes no deeper. */
export function walk(root: Node, visit: (node: Node) => unknown): void {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (visit(node) !== false) for (const child of childrenOf(node).reverse()) stack.push(child);
  }
}

/** Like `walk`, but functions and static blocks are visited and not entered. */
export function walkOwn(root: Node, visit: (node: Node) => unknown): void {
  walk(root, (node) => visit(node) !== false && !isFunction(node) && node.type !== "StaticBlock");
}

export function linkParents(program: Node): void {
  walk(program, (node) => {
    for (const child of childrenOf(node)) child.parent = node;
  });
}

export function statementsOf(node: Node): Node[] {
  return (node.type === "SwitchCase" ? node.consequent : node.body) as unknown as Node[];
}

export function isFunction({ type }: Node): boolean {
  return type === "FunctionDeclaration" || type === "FunctionExpression" || type === "ArrowFunctionExpression";
}

export function isArrow({ type }: Node): boolean {
  return type === "ArrowFunctionExpression";
}

export function isClass({ type }: Node): boolean {
  return type === "ClassDeclaration" || type === "ClassExpression";
}

export function isLoop({ type }: Node): boolean {
  return /^(For|ForIn|ForOf|While|DoWhile)Statement$/.test(type);
}

/** Whether a node only tells TypeScript something about its `expression`. */
export function isTypeWrapper({ type }: Node): boolean {
  return type.startsWith("TS") && TYPE_WRAPPER.test(type);
}

/** An expression without its type wrappers. */
export function unwrap(node: Node): Node {
  return isTypeWrapper(node) ? unwrap(node.expression) : node;
}

/** An expression with the type wrappers around it. */
export function wrapped(node: Node): Node {
  return isTypeWrapper(node.parent) ? wrapped(node.parent) : node;
}

/** Whether an expression takes its `name` from where it is put. */
export function isAnonymous(expression: Node): boolean {
  const node = unwrap(expression);
  return (isFunction(node) || isClass(node)) && !node.id;
}

export function contains(outer: Node | null | undefined, inner: Node): boolean {
  return !!outer && outer.start <= inner.start && inner.end <= outer.end;
}

/** The identifiers that a pattern declares or assigns. */
export function targetsOf(pattern: Node | null): Node[] {
  const node = pattern && unwrap(pattern);
  switch (node?.type) {
    case "Identifier":
      return [node];
    case "ArrayPattern":
      return node.elements.flatMap(targetsOf);
    case "ObjectPattern":
      return node.properties.flatMap((property) => targetsOf(property.value ?? property));
    case "AssignmentPattern":
      return targetsOf(node.left);
    case "RestElement":
      return targetsOf(node.argument);
    case "TSParameterProperty":
      return targetsOf(node.parameter);
    default:
      return [];
  }
}

/** A function's parameters, without TypeScript's `this`. */
export function parametersOf(fn: Node): Node[] {
  return fn.params.filter((parameter) => parameter.name !== "this");
}

export function hasSimpleParameters(fn: Node): boolean {
  return fn.params.every(({ type }) => type === "Identifier");
}

/** A statement without its labels. */
export function unlabelled(node: Node): Node {
  return node.type === "LabeledStatement" ? unlabelled(node.body) : node;
}

/** The labels on a statement, outermost first. */
export function labelsOf(node: Node): Node[] {
  return node.parent.type === "LabeledStatement" ? [...labelsOf(node.parent), node.parent] : [];
}

/** The statement that a `break` leaves, or the loop that a `continue` goes on with. */
export function jumpTarget(jump: Node): Node {
  for (let node = jump.parent; ; node = node.parent) {
    const isTarget = jump.label
      ? node.type === "LabeledStatement" && node.label?.name === jump.label.name
      : isLoop(node) || (jump.type === "BreakStatement" && node.type === "SwitchStatement");
    if (isTarget) return unlabelled(node);
  }
}

/** Whether `root` is or holds a node of some type, in its own function. */
export function holds(root: Node, type: string): boolean {
  let found = false;
  walkOwn(root, (node) => {
    found ||= node.type === type;
    return !found;
  });
  return found;
}

/** Whether a node awaits or yields, in its own function. */
export function pauses(root: Node): boolean {
  let found = false;
  walkOwn(root, (node) => {
    found ||= node.type === "AwaitExpression" || node.type === "YieldExpression" || !!node.await;
    return !found;
  });
  return found;
}

/** The text of a key that is not computed. */
export function keyName(key: Node): string {
  return key.type === "Literal" ? String(key.value) : key.type === "PrivateIdentifier" ? `#${key.name}` : key.name;
}

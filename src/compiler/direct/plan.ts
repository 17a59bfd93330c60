import { isConstructor, superStatementOf } from "../analysis/constructors.ts";
import type { Points } from "../analysis/points.ts";
import { type Binding, isCaptured, type Reference, type Unit } from "../analysis/scopes.ts";
import {
  contains,
  hasSimpleParameters,
  isArrow,
  isClass,
  isTypeWrapper,
  type Node,
  statementsOf,
  unwrap,
  walkOwn,
} from "../ast.ts";
import type { Context } from "../emit/context.ts";
import { needsStandIn } from "../emit/signature.ts";

/*
 * Code in direct style resumes by running again from its top, with copies of its variables. Two things could go wrong.
 *
 * A closure that was made before the suspension still uses the old variable, so it and the resumed code would miss each
 * other's assignments. Such a variable is put in a box, an object that both share, or stays outside an inner function
 * that does the resuming.
 *
 * And `let` and `const` become `var`, so reading one too early would not throw. A function that might do that, or could
 * tell the difference in another way, is compiled as a generator.
 */

/** How to compile a function in direct style. */
export interface Plan {
  /** The variables that stay outside the part that resumes. Undefined if the whole function resumes. */
  readonly outside: ReadonlySet<Binding> | undefined;
}

/** What direct style can take apart around a preemption point. */
const SUPPORTED = new Set(
  [
    "Block Expression Return Throw If Labeled For ForIn ForOf While DoWhile Switch Try".replace(/\w+/g, "$&Statement"),
    "Call New Member Binary Logical Conditional Sequence Assignment Unary Update".replace(/\w+/g, "$&Expression"),
    "ArrayExpression ObjectExpression ChainExpression TaggedTemplateExpression TemplateLiteral",
    "VariableDeclaration VariableDeclarator SwitchCase CatchClause Property SpreadElement",
  ]
    .join(" ")
    .split(" "),
);

function isSupported(node: Node, points: Points): boolean {
  switch (node.type) {
    case "SwitchCase":
      return !points.has(node.test);
    case "TaggedTemplateExpression":
      return points.isCall(node) && !points.has(node.quasi);
    case "ForInStatement":
    case "ForOfStatement":
      return !points.has(node.left) && !node.left.declarations?.[0].init;
    case "ObjectExpression":
      // An anonymous class takes its `name` from its key. Evaluated into a temporary, it would lose that name.
      return !node.properties.some(({ value }) => value && isClass(unwrap(value)));
    default:
      return SUPPORTED.has(node.type) || isTypeWrapper(node);
  }
}

/** The function directly inside `unit` that a reference is in, if it is not `unit`'s own. */
function closureOf({ scope }: Reference, unit: Unit): Node | undefined {
  let inner = scope.owner;
  if (inner === unit) return undefined;
  while (inner.parent && inner.parent !== unit) inner = inner.parent;
  return inner.node;
}

/** For each function that a unit declares, the first offset at which anything could call it. */
function firstUses(unit: Unit): Map<Node, number> {
  const seeds: Array<[offset: number, fn: Node]> = [];
  const callees = new Map<Node, Node[]>();
  for (const { kind, value, references } of unit.scopes[0].bindings.values()) {
    if (kind !== "function" || !value) continue;
    for (const reference of references) {
      const closure = closureOf(reference, unit);
      if (closure?.type !== "FunctionDeclaration") seeds.push([(closure ?? reference.node).start, value]);
      else if (!callees.get(closure)?.push(value)) callees.set(closure, [value]);
    }
  }
  const uses = new Map<Node, number>();
  for (const [offset, seed] of seeds.sort((a, b) => a[0] - b[0])) {
    const open = [seed];
    for (let fn = open.pop(); fn; fn = open.pop()) {
      if (uses.has(fn)) continue;
      uses.set(fn, offset);
      for (const callee of callees.get(fn) ?? []) open.push(callee);
    }
  }
  return uses;
}

/** Whether a variable's declaration comes before each use, and it is not a constant that is assigned. */
function isUsedInOrder(binding: Binding, uses: Map<Node, number>): boolean {
  const { scope, readyAt, id } = binding;
  if (binding.kind === "const" && binding.writes.length > 0) return false;
  const clause = scope.node.cases?.find((candidate) => contains(candidate, id));
  return binding.references.every((reference) => {
    const closure = closureOf(reference, scope.owner);
    if (clause && !contains(clause, reference.node)) return false;
    if (closure?.type === "FunctionDeclaration") {
      return (
        (closure.parent.parent === scope.owner.node ? (uses.get(closure) ?? Infinity) : closure.parent.start) >= readyAt
      );
    }
    return (!!closure && closure === binding.value) || (closure ?? reference.node).start >= readyAt;
  });
}

/**
 * Whether a variable is kept in a box: a closure uses it, and it is assigned. A `for` loop's own variable needs none,
 * since each iteration has its own copy, and the update changes only the next iteration's.
 */
export function needsBox(binding: Binding): boolean {
  return isCaptured(binding) && binding.writes.length > 0 && binding.scope.node.type !== "ForStatement";
}

/** Whether each use of a variable can be replaced by another expression. One in a JSX tag or after `delete` cannot. */
function canRewrite({ references, redeclared }: Binding): boolean {
  return !redeclared && references.every(({ node }) => node.type === "Identifier" && node.parent.operator !== "delete");
}

/** Whether a variable of a block, loop, `switch` or `catch` can move to the top of the code that resumes. */
function canMove(binding: Binding, { scopes }: Context, uses: Map<Node, number>): boolean {
  const { name, kind, scope, writes, references } = binding;
  if ((kind !== "let" && kind !== "const") || binding.redeclared || !isUsedInOrder(binding, uses)) return false;
  if (!isCaptured(binding)) return !scopes.isVisibleOutside(name, scope) || canRewrite(binding);
  if (scope.node.type !== "ForStatement") return !needsBox(binding) || canRewrite(binding);
  const { update, body } = scope.node;
  return (
    canRewrite(binding) &&
    writes.every((write) => contains(update, write)) &&
    references.every((reference) => reference.scope.owner === scope.owner || contains(body, reference.node))
  );
}

/** Whether direct style can take apart `root`: a function's body, or a loop in it. */
export function canTakeApart(context: Context, unit: Unit, root: Node, uses = firstUses(unit)): boolean {
  const { points, scopes } = context;
  if (unit.containsEval || unit.scopes.some(({ bindings }) => bindings.has("arguments"))) return false;
  let can = true;
  walkOwn(root, (node) => {
    // A `catch` clause moves out of its `try`, points or none.
    const isMoved = points.has(node) || (node.type === "CatchClause" && points.has(node.parent));
    if (isMoved)
      can &&= isSupported(node, points) && scopes.declaredBy(node).every((each) => canMove(each, context, uses));
    return can && isMoved;
  });
  return can;
}

/**
 * Whether a use of `arguments` only reads it. Resuming makes a new `arguments` object, which other uses could notice.
 */
function onlyReads(use: Node): boolean {
  const { parent } = use;
  if (parent.object !== use) return parent.type === "SpreadElement" || parent.callee?.property?.name === "apply";
  const { left, callee, type, operator } = parent.parent;
  const isTarget =
    /Pattern|Rest|Update|Property|^TS|^For(In|Of)/.test(type) || (type === "AssignmentExpression" && left === parent);
  return !isTarget && callee !== parent && operator !== "delete" && type !== "TaggedTemplateExpression";
}

/** Whether a function can resume by a new call of itself, given its own variables. */
function canCallAgain(unit: Unit, own: Binding[], { scopes }: Context, uses: Map<Node, number>): boolean {
  const { node: fn, lexical } = unit;
  if (isConstructor(fn) || (!isArrow(fn) && lexical.newTarget.length > 0)) return false;
  if (!isArrow(fn) && lexical.arguments.length > 0) {
    const ownUses = new Set<Node>();
    walkOwn(fn.body, (node) => ownUses.add(node));
    const isShared = own.some(
      (binding) => binding.kind === "param" && (isCaptured(binding) || binding.writes.length > 0),
    );
    if (isShared || !lexical.arguments.every((use) => ownUses.has(use) && onlyReads(use))) return false;
  }
  return own.every((binding) => {
    if (binding.kind === "function" || (binding.kind === "param" && binding.redeclared)) return false;
    if (!isCaptured(binding)) return true;
    if (binding.kind === "var") return scopes.isConstant(binding) && isUsedInOrder(binding, uses);
    return !needsBox(binding) || canRewrite(binding);
  });
}

/** Plans a function in direct style, or gives undefined if it needs a generator. `isFleeting` is that of its `Self`. */
export function planDirect(context: Context, unit: Unit, isFleeting: boolean): Plan | undefined {
  const { node: fn, scopes } = unit;
  const own = [...scopes[0].bindings.values()];
  const simple = hasSimpleParameters(fn);
  const usesArguments = !isArrow(fn) && unit.lexical.arguments.length > 0;
  if (fn.async || fn.generator || unit.hasBlockFunction || unit.shadowsInitialiser) return undefined;
  if (usesArguments && fn.params.some(needsStandIn)) return undefined;
  if (own.some(({ kind, redeclared }) => redeclared && (kind !== "var" || !simple) && (kind !== "param" || !simple)))
    return undefined;
  if (fn.body.type === "BlockStatement" && redeclaresAsFunction(unit)) return undefined;

  const uses = firstUses(unit);
  if (!canTakeApart(context, unit, fn.body, uses)) return undefined;
  for (const binding of own) {
    const { kind } = binding;
    const hasDeadZone = kind === "let" || kind === "const" || (kind === "param" && !simple);
    if (kind === "other" || (hasDeadZone && !isUsedInOrder(binding, uses))) return undefined;
  }
  if (!isFleeting && canCallAgain(unit, own, context, uses)) return { outside: undefined };

  const prefixEnd = superStatementOf(fn)?.end ?? 0;
  const isInPrefix = ({ kind, id, references }: Binding): boolean =>
    prefixEnd > 0 &&
    (kind === "param" || [id, ...references.map(({ node }) => node)].some(({ start }) => start < prefixEnd));
  // The variables that do not stay outside become the inner arrow function's own. A redeclared parameter stays, since
  // an arrow function cannot have two parameters of one name.
  const staysOutside = (binding: Binding): boolean =>
    binding.kind === "function" ||
    isCaptured(binding) ||
    isInPrefix(binding) ||
    (binding.kind === "param" && (usesArguments || binding.redeclared));
  return { outside: new Set(own.filter(staysOutside)) };
}

/** Whether a function declaration has the name of a parameter or `var` that came before it. */
function redeclaresAsFunction({ node, scopes: [{ bindings }] }: Unit): boolean {
  return statementsOf(node.body).some(
    ({ type, id }) => type === "FunctionDeclaration" && bindings.get(id.name)?.kind !== "function",
  );
}

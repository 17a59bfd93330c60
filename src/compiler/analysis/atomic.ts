import { type Node, statementsOf, walkOwn } from "../ast.ts";
import { isDerivedConstructor, isInDerivedConstructor, superStatementOf } from "./constructors.ts";
import { hasInertDefault } from "./inert.ts";
import { usesUsing } from "./points.ts";
import type { Unit } from "./scopes.ts";

/** Whether a function has a `yield` of its own somewhere in a node for which `isAround` holds. */
function yieldsIn(fn: Node, isAround: (node: Node) => boolean): boolean {
  let found = false;
  walkOwn(fn.body, (node) => {
    if (node.type !== "YieldExpression") return;
    for (let outer = node; outer !== fn; outer = outer.parent) found ||= isAround(outer);
  });
  return found;
}

function generatorReason({ node, lexical, scopes }: Unit): string | undefined {
  // If other code closes the generator at a `yield`, a `using` calls its disposer, and an array pattern closes its
  // iterator. Both happen before compiled code can check whether the generator is still on the chain.
  if (usesUsing(node)) return "it is a generator that uses using";
  if (yieldsIn(node, ({ type }) => type === "ArrayPattern")) return "it yields inside an array pattern";
  if (!node.async) return undefined;
  if (yieldsIn(node, (outer) => outer.parent.finalizer === outer))
    return "it is an async generator that yields in finally";
  const rebinds =
    scopes[0].bindings.has("arguments") ||
    lexical.arguments.some(({ parent }) => /Assign|Update|Pattern|Property/.test(parent.type));
  if (rebinds) return "it uses arguments as a variable";
  const isShared = [...scopes[0].bindings.values()].some(
    ({ kind, writes, redeclared, references }) =>
      kind === "param" &&
      (writes.length > 0 || redeclared) &&
      (lexical.arguments.length > 0 || references.some((use) => use.node.start < node.body.start)),
  );
  return isShared ? "it is an async generator that shares a changing parameter with its signature" : undefined;
}

/**
 * React's frameworks move a function with one of these directives out of its scope, and send the outer variables that
 * it uses along with each call. A compiled function refers to itself, so it would be sent as one of those variables.
 * And a body that is cached in a generator function would keep the variables of its first call.
 */
function liftingDirective({ body }: Node): string | undefined {
  const directives = body.type === "BlockStatement" ? statementsOf(body).map(({ directive }) => directive ?? "") : [];
  return directives.find((directive) => /^use (server|cache)\b/.test(directive));
}

/** Why a function must run atomically, if it must. */
export function atomicReason(unit: Unit): string | undefined {
  const { node } = unit;
  const member = node.parent.value === node ? node.parent : undefined;
  if (member?.kind === "get" || member?.kind === "set") return "it is an accessor";
  const directive = liftingDirective(node);
  if (directive) return `a framework rewrites it, for its "${directive}"`;
  if (unit.dynamic) return unit.dynamic === "eval" ? "it uses direct eval" : "it uses with";
  if (unit.namesYield) return "it uses yield as a name";
  if (unit.rebindsArguments) return "it uses arguments as a variable";
  if (isDerivedConstructor(node)) {
    if (!superStatementOf(node)) return "it is a constructor that may not call super()";
  } else if (unit.lexical.super.length > 0 && isInDerivedConstructor(unit)) return "it uses the super of a constructor";
  if (node.params.some(({ parameter }) => parameter?.right && !hasInertDefault(parameter))) {
    return "a parameter property has a default that runs code";
  }
  if (member?.type === "MethodDefinition") {
    const decorated = [member, member.parent.parent, ...node.params].some(({ decorators }) => decorators?.length);
    if (decorated) return "a decorator may put unmarked code around it";
  }
  let reason = node.generator ? generatorReason(unit) : undefined;
  if (node.async) {
    walkOwn(node.body, ({ kind }) => {
      if (kind === "await using") reason = "it uses await using";
    });
  }
  return reason;
}

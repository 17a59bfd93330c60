import { isClass, isFunction, isTypeWrapper, keyName, type Node, statementsOf, walk } from "../ast.ts";
import type { Parsed } from "../parse.ts";
import type { Scopes } from "./scopes.ts";

export const DIRECTIVE = "use preempt";
const COMMENT_MARK = /(^|[\s*])@preempt(\s|\*|$)/;

/** A function is marked itself, or takes the mark of something around it. */
export type Mark = "own" | "inherited";

/** The marks of a file. */
export interface Marks {
  readonly functions: Map<Node, Mark>;
  /** The offset of each mark that marks nothing, and why. */
  readonly idle: Array<[offset: number, reason: string]>;
}

/** A marking comment before one of these nodes marks the function in it, as in `export const f = () => {}`. */
const CARRIERS =
  /^(Property|MethodDefinition|PropertyDefinition|AccessorProperty|VariableDeclarator|VariableDeclaration|AssignmentExpression|ExpressionStatement|ReturnStatement|Export(Named|Default)Declaration)$/;

/** The `"use preempt"` directives of a body or a program. */
export function directivesOf(body: Node): Node[] {
  if (body.type !== "BlockStatement" && body.type !== "Program") return [];
  return statementsOf(body).filter(({ directive }) => directive === DIRECTIVE);
}

/**
 * Maps each offset at which marked code may begin to the offsets of the comments that mark it. Those are all offsets
 * from a marking comment's end to the next token, past white space, other comments and opening parentheses.
 */
function markedOffsets(source: string, { comments }: Parsed): Map<number, number[]> {
  const commentEnds = new Map(comments.map(({ start, end }) => [start, end]));
  const offsets = new Map<number, number[]>();
  for (const { value, start, end } of comments) {
    if (!COMMENT_MARK.test(value)) continue;
    for (let at = end; at <= source.length; at = commentEnds.get(at) ?? at + 1) {
      offsets.set(at, [...(offsets.get(at) ?? []), start]);
      if (!commentEnds.has(at) && !/[\s(]/.test(source[at] ?? "")) break;
    }
  }
  return offsets;
}

/** The TypeScript overloads that come before a function or method. */
function overloadsOf(fn: Node): Node[] {
  const declared = fn.parent.value === fn ? fn.parent : fn;
  const statement = declared.parent.type.startsWith("Export") ? declared.parent : declared;
  const siblings = statementsOf(statement.parent);
  if (!Array.isArray(siblings)) return [];
  const nameOf = ({ id, key, computed }: Node): string | undefined => (key && !computed ? keyName(key) : id?.name);
  const isOverload = (sibling: Node | undefined): boolean => {
    const node = sibling?.declaration ?? sibling;
    const hasNoBody = node?.type === "TSDeclareFunction" || node?.value?.type === "TSEmptyBodyFunctionExpression";
    return hasNoBody && nameOf(node) === nameOf(declared);
  };
  const end = siblings.indexOf(statement);
  let start = end;
  while (isOverload(siblings[start - 1])) start--;
  return siblings.slice(start, end);
}

/** The offsets of the strings that look like the directive, and are not where a directive can be. */
function strayDirectives(program: Node): number[] {
  const offsets: number[] = [];
  walk(program, ({ type, directive, expression, start, parent }) => {
    if (type !== "ExpressionStatement") return;
    const text: unknown = expression.type === "Literal" ? expression.value : expression.quasis?.[0].value.cooked;
    const counts = directive === DIRECTIVE && (parent === program || isFunction(parent.parent));
    if (text === DIRECTIVE && !counts) offsets.push(start);
  });
  return offsets;
}

/** Finds the marked functions, and the marks that mark nothing. */
export function findMarks(source: string, parsed: Parsed, scopes: Scopes, all: boolean): Marks {
  const offsets = markedOffsets(source, parsed);
  const unused = new Set([...offsets.values()].flat());
  const isCommented = ({ start }: Node): boolean => {
    for (const comment of offsets.get(start) ?? []) unused.delete(comment);
    return offsets.has(start);
  };
  const hasComment = (node: Node): boolean => {
    const isCarried = (CARRIERS.test(node.parent.type) || isTypeWrapper(node.parent)) && hasComment(node.parent);
    return isCommented(node) || isCarried;
  };
  const functions = new Map<Node, Mark>();
  const wholeFile = all || directivesOf(parsed.program).length > 0;
  const isInsideMark = (node: Node): boolean => {
    for (let outer = node.parent; outer; outer = outer.parent) {
      if (isFunction(outer)) return functions.has(outer);
      if (isClass(outer) && hasComment(outer)) return true;
    }
    return false;
  };
  for (const node of scopes.functions.keys()) {
    // `filter` and not `some`: `isCommented` records that a comment is used, and an unused one gets a warning.
    const hasMarkedOverload = offsets.size > 0 && overloadsOf(node).filter(isCommented).length > 0;
    const inherits = isInsideMark(node) || wholeFile;
    if (hasComment(node) || hasMarkedOverload || directivesOf(node.body).length > 0) functions.set(node, "own");
    else if (inherits) functions.set(node, "inherited");
  }
  const idle: Marks["idle"] = [...unused].map((offset) => [
    offset,
    "@preempt must come right before a function or a class with methods",
  ]);
  for (const offset of source.includes(DIRECTIVE) ? strayDirectives(parsed.program) : []) {
    idle.push([offset, '"use preempt" must be a plain string at the very start of a function or a file']);
  }
  return { functions, idle };
}

import { hasInertDefault } from "../analysis/inert.ts";
import { DIRECTIVE, directivesOf } from "../analysis/marks.ts";
import { isArrow, type Node, parametersOf, statementsOf } from "../ast.ts";
import { type Code, js, portable } from "./code.ts";
import type { Context } from "./context.ts";

/**
 * A parameter of a compiled function. The function must read the machine's `callee` before any other code can change
 * it, so its parameters must run no code. A pattern, or a default that could run some, is therefore evaluated in the
 * body. In the signature it becomes a plain name, a stand-in, which keeps its type and the function's `length`.
 */
export interface Parameter {
  readonly node: Node;
  /** Its name in the signature. */
  readonly name: string;
  /** How to pass it on. */
  readonly argument: string;
  readonly isStandIn: boolean;
}

export function needsStandIn(parameter: Node): boolean {
  const node = parameter.parameter ?? parameter;
  return (node.argument ?? node).type !== "Identifier" && !hasInertDefault(node);
}

export function parametersFor({ names }: Context, fn: Node): Parameter[] {
  return parametersOf(fn).map((declared, i) => {
    const node = declared.parameter ?? declared;
    const isStandIn = needsStandIn(node);
    const name = isStandIn ? names.local(`a${i}`) : (node.argument ?? node.left ?? node).name;
    return { node, name, argument: node.type === "RestElement" ? `...${name}` : name, isStandIn };
  });
}

/** A function's statements, without its directives. An arrow's expression has none. */
export function bodyOf(fn: Node): Node[] {
  if (fn.body.type !== "BlockStatement") return [];
  return statementsOf(fn.body).filter(({ directive }) => typeof directive !== "string");
}

/** Where an arrow function's `=>` ends. Parentheses and comments may lie between it and the body. */
function arrowEnd({ source }: Context, fn: Node): number {
  const tokens = /\/\*[\s\S]*?\*\/|\/\/.*|=>/g;
  tokens.lastIndex =
    (Reflect.get(fn, "returnType") ?? fn.params.at(-1) ?? Reflect.get(fn, "typeParameters"))?.end ?? fn.start;
  while (tokens.exec(source)?.[0].startsWith("/"));
  return tokens.lastIndex;
}

/** Prints a function with its signature's stand-ins, and a new body. */
export function withBody(context: Context, fn: Node, parameters: Parameter[], body: Code): Code {
  const { printer } = context;
  for (const { node, argument, isStandIn } of parameters) {
    if (!isStandIn) continue;
    const hasDefault = node.type === "AssignmentPattern";
    const type = (hasDefault ? node.left : node).typeAnnotation ?? "";
    printer.replace(node, () => [argument, type, hasDefault ? " = void 0" : ""]);
  }
  if (context.points.takesPass(fn)) {
    const last = parameters[parameters.length - 1].node;
    const isBare =
      isArrow(fn) &&
      !context.source
        .slice(fn.start, last.start)
        .replace(/\/\*[\s\S]*?\*\//g, "")
        .includes("(");
    const pass = `, ${context.names.pass} = void 0`;
    printer.replace(last, (code) => (isBare ? js`(${code()}${pass})` : [code(), pass]));
  }
  const directives = (fn.body.type === "BlockStatement" ? statementsOf(fn.body) : [])
    .filter(({ directive }) => typeof directive === "string" && directive !== DIRECTIVE)
    .map(({ expression }) => js`${expression}; `);
  const head = printer.splice(fn, fn.start, isArrow(fn) ? arrowEnd(context, fn) : fn.body.start);
  return js`${head}{ ${directives}${body} }`;
}

/** Prints a statement on the line that it had, with a semicolon that no later code can take for its own. */
export function printStatement({ printer }: Context, statement: Node): Code {
  return [printer.print(statement), "; "];
}

/**
 * A function's statements as they were laid out. `withBody` prints its directives first, so those that stay here are
 * only strings with no effect.
 */
export function bodyAsWritten({ printer }: Context, { body }: Node): Code {
  if (body.type !== "BlockStatement") return js`return (${portable(body, printer.print(body))});`;
  for (const statement of directivesOf(body)) printer.replace(statement, () => "");
  return [printer.prologueOf(body), printer.splice(body, body.start + 1, body.end - 1)];
}

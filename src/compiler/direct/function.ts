import { isDerivedConstructor, returnsValue, superStatementOf } from "../analysis/constructors.ts";
import type { Binding, Unit } from "../analysis/scopes.ts";
import { isAnonymous, isArrow, type Node } from "../ast.ts";
import { at, type Code, js, list } from "../emit/code.ts";
import { type Context, joinChain, type Self, starts } from "../emit/context.ts";
import { lowerTailCalls } from "../emit/inline.ts";
import { bodyAsWritten, bodyOf, type Parameter, parametersFor, printStatement, withBody } from "../emit/signature.ts";
import { Frame } from "./frame.ts";
import { showNumbers } from "./numbers.ts";
import { needsBox, type Plan } from "./plan.ts";
import { Statements } from "./statements.ts";

/** More variables than this are saved by way of a list. As arguments, each would take a second place on the stack. */
const MAX_ARGUMENTS = 16;

/** Turns a `var` declaration into its assignments, since its variables are declared at the function's top. */
function assignmentsOf({ printer }: Context, declaration: Node): Code {
  const { parent, declarations } = declaration;
  if (parent.left === declaration && !declarations[0].init) return printer.bare(declarations[0].id);
  const assignments = list(
    declarations.flatMap(({ id, init }) => (init ? [js`(${printer.bare(id)} = (${printer.print(init)}))`] : [])),
  );
  return parent.init === declaration ? assignments : js`{ ${assignments}; }`;
}

/** Does in the body what a parameter did in the signature. */
function initialise({ printer }: Context, { node, name }: Parameter): Code {
  if (node.type !== "AssignmentPattern") return js`(${printer.bare(node.argument ?? node)} = ${name}); `;
  const [target, fallback] = [printer.bare(node.left), printer.print(node.right)];
  // An anonymous function gets the variable's name only if it is assigned directly, and not through a conditional.
  if (isAnonymous(node.right)) return js`(${name} === void 0 ? ${target} = (${fallback}) : ${target} = ${name}); `;
  return js`(${target} = ${name} === void 0 ? (${fallback}) : ${name}); `;
}

function isHoisted({ type }: Node): boolean {
  return type === "FunctionDeclaration" || type === "TSDeclareFunction";
}

/** Adds the part of a function's body that ends by the offset `split`, or the part after it. */
function addBody(statements: Statements, fn: Node, split: number, isAfter: boolean): void {
  const { frame, expressions } = statements;
  if (fn.body.type !== "BlockStatement") frame.plain(js`return (${expressions.value(fn.body)}); `);
  for (const statement of bodyOf(fn)) {
    const isSplit = statement.start < split && split < statement.end;
    for (const part of isSplit ? (statement.expression.expressions ?? [statement]) : [statement]) {
      if (isHoisted(part) || part.start >= split !== isAfter) continue;
      if (part === statement) statements.add(part);
      else expressions.effect(part);
    }
  }
}

/** The function that resumes, and what the runtime needs to call it again. */
interface Resumable {
  readonly fn: Code;
  /** The parameter by which a caller may pass its chain. */
  readonly pass: string | undefined;
  readonly receiver: string;
  readonly keepsArguments: boolean;
  readonly parameters: string[];
}

/** Prints the contents of the function that resumes, around its `body`. */
function printResumable(frame: Frame, body: Code, temporaries: string[], resumable: Resumable): Code {
  const { names, costs } = frame.context;
  const { chain, point, result } = names;
  const { node: fn } = frame.unit;
  const { slots } = frame.variables;
  const counts = frame.points > 0 && costs.countsOnEntry(fn);
  const variables = [
    js`${chain} = ${names.machine}`,
    `${point} = 0`,
    result,
    ...frame.variables.declarators(resumable.parameters),
    ...temporaries,
  ];
  const start = starts(names, resumable.fn, resumable.pass, counts);
  if (frame.points === 0) return js`var ${list(variables)}; ${start}; ${body}`;

  const saved = [point, result, ...slots.keys()];
  const pattern = js`{ ${list(saved.map((name, i) => `${i}: ${name}`))} }`;
  const numbers = showNumbers(
    names,
    [...slots].map(([name, { numeric }]) => [name, numeric]),
  );
  const resumed = js`${names.resume}(${frame.innerTries.join(", ")})`;
  const run = counts
    ? js`${frame.exit}: if (${start} || (${result} = ${resumed}) && (${list([js`${pattern} = ${result}`, ...numbers, ...(numbers.length > 0 ? [chain] : [])])})) `
    : js`${start} || (${list([js`${pattern} = ${resumed}`, ...numbers])}); ${frame.exit}: `;
  const { keepsArguments, receiver } = resumable;
  const save =
    keepsArguments || saved.length > MAX_ARGUMENTS
      ? js`${names.runtime}.saveList(${resumable.fn}, ${receiver}, ${keepsArguments ? "arguments" : "[]"}, [${list(saved)}])`
      : js`${names.save}(${resumable.fn}, ${receiver}, ${list(saved)})`;
  return js`var ${list(variables)}; ${run}{ ${body}return; } return ${at(fn.body.start)}${save};`;
}

/** Compiles a function that has no point: it only passes the chain on to its tail calls, if it has any. */
export function compileFrameless(context: Context, { node: fn }: Unit, self: Self): Code {
  const { names, points } = context;
  const { temporaries } = lowerTailCalls(context, fn);
  const body = bodyAsWritten(context, fn);
  const start = [js`var ${list([names.result, ...temporaries])}; `, joinChain(context, self, points.takesPass(fn))];
  return withBody(context, fn, parametersFor(context, fn), [start, body]);
}

/**
 * Compiles a function into an ordinary one that returns early when it is preempted. It resumes by being called again.
 * If that would not be the same call, as when its inner functions share its variables, an inner function resumes
 * instead.
 */
export function compileDirect(context: Context, unit: Unit, { outside }: Plan, self: Self): Code {
  const { names, printer, points } = context;
  const { node: fn, lexical, scopes } = unit;
  const parameters = parametersFor(context, fn);
  const takesPass = points.takesPass(fn);
  for (const declaration of unit.varDeclarations)
    printer.replace(declaration, () => assignmentsOf(context, declaration));
  const { temporaries } = lowerTailCalls(context, fn);
  const frame = new Frame(context, unit, fn.body);
  const statements = new Statements(frame);
  frame.isSeldomResumed = !points.hasLoop(fn.body) && !context.costs.countsOnEntry(fn);

  const own = [...scopes[0].bindings.values()].filter(({ name, kind }) => kind !== "function" && name !== "this");
  const inside = own.filter((binding) => !outside?.has(binding));
  const isInSignature = ({ name }: Binding): boolean => parameters.some((parameter) => parameter.name === name);
  const split = superStatementOf(fn)?.end ?? 0;
  const start = (): void => {
    for (const binding of outside ? [] : own.filter(needsBox)) {
      frame.plain(js`${frame.variables.box(binding, isInSignature(binding) ? binding.name : undefined)}; `);
    }
    for (const parameter of parameters) if (parameter.isStandIn) frame.plain(initialise(context, parameter));
  };
  for (const binding of inside) frame.variables.addOwn(binding);
  const standIns = split > 0 ? [] : parameters.filter(({ isStandIn }) => isStandIn).map(({ name }) => name);
  for (const name of standIns) frame.variables.slots.set(name, { numeric: "no", declaration: "" });
  const passed = [...inside.filter(isInSignature).map(({ name }) => name), ...standIns];
  const prefix = frame.sequence(() => {
    if (split === 0) return;
    start();
    addBody(statements, fn, split, false);
  });
  const body = frame.sequence(() => {
    if (split === 0) start();
    addBody(statements, fn, split, true);
  });

  if (!outside) {
    const resumable: Resumable = {
      fn: self.value,
      pass: takesPass ? names.pass : undefined,
      receiver: !isArrow(fn) && lexical.this.length + lexical.super.length > 0 ? "this" : "0",
      keepsArguments: !isArrow(fn) && lexical.arguments.length > 0,
      parameters: passed,
    };
    return withBody(context, fn, parameters, [
      printer.prologueOf(fn.body),
      printResumable(frame, body, temporaries, resumable),
    ]);
  }

  const inner = names.local("run");
  const resumable: Resumable = {
    fn: inner,
    pass: names.local("outer"),
    receiver: "0",
    keepsArguments: false,
    parameters: passed,
  };
  const shared = own.filter((binding) => outside.has(binding) && !isInSignature(binding));
  const declarators = shared.map(({ name, kind, id }) => [name, (kind !== "param" && id.typeAnnotation) || ""]);
  const args = list([resumable.pass as string, ...passed]);
  const call = js`${inner}(${list([names.chain, ...passed])})`;
  return withBody(context, fn, parameters, [
    joinChain(context, self, takesPass),
    declarators.length > 0 ? js`var ${list(declarators)}; ` : "",
    printer.prologueOf(fn.body),
    bodyOf(fn)
      .filter(isHoisted)
      .map((declaration) => printStatement(context, declaration)),
    prefix,
    js`var ${inner} = (${args}) => { ${printResumable(frame, body, temporaries, resumable)} }; `,
    js`return ${isDerivedConstructor(fn) && returnsValue(fn) ? js`${names.runtime}.derived(${call})` : call};`,
  ]);
}

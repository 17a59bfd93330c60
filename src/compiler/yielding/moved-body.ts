import {
  isDerivedConstructor,
  isInDerivedConstructor,
  returnsValue,
  superCalleesOf,
} from "../analysis/constructors.ts";
import { COST } from "../analysis/costs.ts";
import type { Unit } from "../analysis/scopes.ts";
import { hasSimpleParameters, isArrow, type Node } from "../ast.ts";
import { type Code, js, list } from "../emit/code.ts";
import { type Context, joinChain, mustSuspend, type Self } from "../emit/context.ts";
import { bodyAsWritten, parametersFor, withBody } from "../emit/signature.ts";
import { Yields } from "./yields.ts";

/**
 * Inside the generator, `new.target`, `arguments`, `this` or `super()` would mean something else. This declares an
 * arrow function outside it that gives the original, and has the `uses` call that. It skips those that are replaced
 * already.
 */
function capture({ names, printer }: Context, uses: Node[], code: string): Code {
  const open = uses.filter((use) => !printer.isReplaced(use));
  if (open.length === 0) return "";
  const name = names.fresh("outer");
  const isCalled = code === "super";
  for (const use of open) printer.replace(use, () => (isCalled ? name : js`(${name}())`));
  return isCalled ? js`var ${name} = (...args) => super(...args); ` : js`var ${name} = () => ${code}; `;
}

/** The `arguments` of a sloppy function name their callee, which must not be the generator. */
function mayReadCallee({ node, lexical, scopes }: Unit): boolean {
  if (isArrow(node) || !hasSimpleParameters(node) || scopes[0].bindings.has("arguments")) return false;
  return lexical.arguments.some((use) => {
    const { object, property, computed, callee, type } = use.parent;
    if (object === use) return computed ? String(property.value) === "callee" : property.name === "callee";
    return type !== "SpreadElement" && callee?.property?.name !== "apply";
  });
}

/** A function's body in a generator of its own. */
export interface MovedBody {
  /** The statements that the function must run first. */
  readonly captured: Code;
  /** The code that makes the generator object. */
  readonly started: Code;
}

/** Moves a function's body, whole, into a generator with these parameters. That is right for all of the language. */
export function moveBody(
  context: Context,
  unit: Unit,
  self: Self,
  parameters: () => Code[],
  args: string[],
): MovedBody {
  const { names, costs } = context;
  const { runtime, chain, pass } = names;
  const { node: fn, lexical } = unit;
  const lateThis = isInDerivedConstructor(unit);
  // An async generator keeps its signature, so its body cannot be given the same arguments again.
  const seesOuterArguments = isArrow(fn) || fn.generator;
  const outerArguments = !seesOuterArguments && mayReadCallee(unit) ? names.local("arguments") : undefined;
  const superCallees = isDerivedConstructor(fn) ? superCalleesOf(fn) : [];
  const captured = [
    capture(context, lexical.newTarget, "new.target"),
    seesOuterArguments ? capture(context, lexical.arguments, "arguments") : "",
    lateThis ? capture(context, lexical.this, "this") : "",
    capture(context, superCallees, "super"),
    outerArguments ? js`var ${outerArguments} = arguments; ` : "",
  ];

  const yields = new Yields(context, unit);
  const signature = list(parameters());
  const statements = bodyAsWritten(context, fn);
  const counts = !isDerivedConstructor(fn) && costs.countsOnEntry(fn);
  const start = [
    js`var ${chain} = ${fn.generator ? js`${runtime}.followChain((${pass}) => { ${chain} = ${pass}; })` : js`${runtime}.startedChain()`}; `,
    yields.declarations(),
    outerArguments ? js`${runtime}.keepCallee(arguments, ${outerArguments}); ` : "",
    counts ? js`if (${mustSuspend(names, COST.entry)}) ${yields.suspend()}; ` : "",
  ];
  const rest = js`(${signature}) { ${start}${statements} }`;
  const home = js`${runtime}.home((key) => super[key], (key, value) => { super[key] = value; })`;
  const usesSuper = lexical.super.length > superCallees.length;
  const made = usesSuper ? js`({ __proto__: ${home}, *body${rest} }).body` : js`(function* ${rest})`;
  // The generator function is made once and cached, unless it captures something of one call, such as `new.target`.
  const isKept = !usesSuper && !self.isFleeting && captured.every((code) => code === "");
  const generator = isKept
    ? js`(${runtime}.bodyOf(${self.value}) ?? ${runtime}.keepBody(${self.value}, ${made}))`
    : made;

  const receiver = !lateThis && lexical.this.length + lexical.super.length > 0 ? "this" : "void 0";
  const hasArguments =
    !seesOuterArguments && lexical.arguments.length > 0 && !args.some((name) => /^(\.\.\.)?arguments$/.test(name));
  const started = hasArguments
    ? js`${generator}.apply(${receiver}, arguments)`
    : js`${generator}.call(${list([receiver, ...args])})`;
  return { captured, started };
}

/** Compiles an async function, or one that direct style cannot take apart. */
export function compileMoved(context: Context, unit: Unit, self: Self): Code {
  const { names, points, printer } = context;
  const { chain, runtime } = names;
  const { node: fn } = unit;
  const parameters = parametersFor(context, fn);
  const { captured, started } = moveBody(
    context,
    unit,
    self,
    () => parameters.map(({ node }) => printer.print(node)),
    parameters.map(({ argument }) => argument),
  );
  const run = js`${runtime}.run(${chain}, ${started})`;
  const [generator, step, error] = ["generator", "step", "error"].map((name) => names.local(name));
  // The `catch` throws a rejected `await` into the body. It also catches what the body itself throws. The generator has
  // ended by then, so its `throw` just throws that error again.
  const awaiting = [
    js`for (var ${generator} = ${started}, ${step} = ${runtime}.start(${chain}, ${generator}); !${step}.done; ) `,
    js`try { ${step} = ${generator}.next(await ${step}.value); } catch (${error}) { ${step} = ${generator}.throw(${error}); } `,
    js`return ${step}.value;`,
  ];
  return withBody(context, fn, parameters, [
    joinChain(context, self, points.takesPass(fn)),
    captured,
    fn.async
      ? awaiting
      : js`return ${isDerivedConstructor(fn) && returnsValue(fn) ? js`${runtime}.derived(${run})` : run};`,
  ]);
}

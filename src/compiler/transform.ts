import { atomicReason } from "./analysis/atomic.ts";
import { Callees } from "./analysis/callees.ts";
import { Costs } from "./analysis/costs.ts";
import { DIRECTIVE, directivesOf, findMarks, type Mark } from "./analysis/marks.ts";
import { Points } from "./analysis/points.ts";
import { Scopes, type Unit } from "./analysis/scopes.ts";
import type { Node } from "./ast.ts";
import { compileFunction, movesSuperCall } from "./compile.ts";
import { recordBinds } from "./emit/binds.ts";
import { type Code, flatten, quote } from "./emit/code.ts";
import type { Context } from "./emit/context.ts";
import { Identities } from "./emit/identity.ts";
import { Names } from "./emit/names.ts";
import { COMPILED, Preamble } from "./emit/preamble.ts";
import { Printer } from "./emit/printer.ts";
import { parse } from "./parse.ts";
import { Positions } from "./positions.ts";
import { checkInput, type TransformOptions, type TransformResult, type TransformWarning } from "./types.ts";

/** Hears of a mark that cannot be honoured: where it is, what follows from that, and why. */
type Warn = (offset: number, outcome: string, reason: string) => void;

/** Gives a file's code, or undefined if nothing in it is compiled. */
function compile(source: string, options: TransformOptions, positions: Positions, warn: Warn): Code | undefined {
  const { filename, development = false } = options;
  const parsed = parse(source, filename, options.format, positions);
  const { program } = parsed;
  const scopes = new Scopes(program);
  const printer = new Printer(source);
  const marks = findMarks(source, parsed, scopes, !!options.all);
  for (const [offset, reason] of marks.idle) warn(offset, "This mark has no effect", reason);

  let isChanged = false;
  const refuse = (fn: Node, reason: string): void => {
    if (marks.functions.get(fn) === "own") warn(fn.start, "This function is marked, but runs atomically", reason);
    if (!development || fn.body.type !== "BlockStatement") return;
    // When the function causes an overrun, the runtime reads this string from its source text to report the reason.
    printer.prepend(fn.body, `${quote(`runs atomically: ${reason}`)}; `);
    isChanged = true;
  };
  const candidates = new Map<Node, Mark>();
  for (const [fn, mark] of marks.functions) {
    const reason = atomicReason(scopes.functions.get(fn) as Unit);
    if (reason) refuse(fn, reason);
    else candidates.set(fn, mark);
  }

  const names = new Names(source);
  const callees = new Callees(scopes);
  const points = new Points(scopes, callees, candidates, development);
  const costs = new Costs(callees, points);
  const preamble = new Preamble(source, names, positions);
  const context: Context = { source, parsed, scopes, callees, points, costs, printer, names, preamble, development };
  const identities = new Identities(context, (unit, self) => compileFunction(context, unit, self));
  const start: Code[] = [];
  printer.prepend(program, start);
  for (const directive of directivesOf(program)) printer.replace(directive, () => "");

  for (const fn of [...candidates.keys()].filter((candidate) => points.isCompiled(candidate))) {
    const unit = scopes.functions.get(fn) as Unit;
    if (parsed.isTypeScript && movesSuperCall(context, unit))
      refuse(fn, "its super() would have to move into a generator");
    else if (identities.add(unit)) isChanged = true;
    else refuse(fn, "it has no way to refer to itself where it is defined");
  }
  if (marks.functions.size > 0 && recordBinds(context, marks.functions)) isChanged = true;
  if (!isChanged) return undefined;

  const code = printer.print(program);
  const looksCommon = ["require", "module", "exports"].some((name) => scopes.globals.has(name));
  const format = parsed.format ?? (looksCommon ? "commonjs" : "module");
  start.push(preamble.print(format, options.runtime ?? "stretto/scheduler", filename));
  return [{ start: 0, end: program.start }, code, { start: program.end, end: source.length }];
}

/**
 * Makes a file's marked functions preemptible. A function is marked by a `"use preempt"` directive, by a `@preempt`
 * comment, or by being inside a marked function or file. Types and JSX stay as they are.
 *
 * @throws SyntaxError with a code frame, if the file has a mark and cannot be parsed.
 */
export function transform(source: string, options: TransformOptions): TransformResult {
  checkInput(source, options);
  const { filename } = options;
  const warnings: TransformWarning[] = [];
  const mayBeMarked = options.all || source.includes(DIRECTIVE) || source.includes("@preempt");
  if (!mayBeMarked || COMPILED.test(source)) return { code: source, map: null, warnings };

  const positions = new Positions(source);
  let code: Code | undefined;
  try {
    code = compile(source, options, positions, (offset, outcome, reason) => {
      const [line, column] = positions.locate(offset).map((n) => n + 1);
      warnings.push({
        filename,
        line,
        column,
        reason,
        message: `${filename}:${line}:${column}: ${outcome}: ${reason}.`,
      });
    });
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new RangeError(`${filename} nests too deeply to be compiled. Split its longest expression.`, { cause });
  }
  if (!code) return { code: source, map: null, warnings };
  const { text, mappings } = flatten(code, source, positions);
  return {
    code: text,
    map: { version: 3, sources: [filename], sourcesContent: [source], names: [], mappings },
    warnings,
  };
}

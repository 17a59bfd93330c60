import type { Unit } from "../analysis/scopes.ts";
import { contains, holds, isLoop, labelsOf, type Node, pauses, targetsOf, unlabelled, walkOwn } from "../ast.ts";
import { compileLoop } from "../direct/lone-loop.ts";
import { canTakeApart } from "../direct/plan.ts";
import { needsLowering, traced } from "../emit/calls.ts";
import { at, type Code, js, list, portable } from "../emit/code.ts";
import { type Context, mustSuspend } from "../emit/context.ts";
import { InlineSink } from "../emit/inline.ts";
import { caught, cursorFor, type Iteration, iterationStops, nextItem } from "../emit/iteration.ts";

/**
 * Has the printer turn a function's body into a generator's, with a `yield` at each preemption point and for each
 * `await`. A function that is a plain generator in the source also keeps its own `yield`s. Any code may resume it at
 * one of those, on or off the chain, so it calls `rejoin` after each.
 */
export class Yields {
  readonly #context: Context;
  readonly #unit: Unit;
  readonly #isPlainGenerator: boolean;
  readonly #sink: InlineSink;

  constructor(context: Context, unit: Unit) {
    const { node: fn } = unit;
    this.#context = context;
    this.#unit = unit;
    this.#isPlainGenerator = fn.generator && !fn.async;
    this.#sink = new InlineSink(context, this.suspend());
    walkOwn(fn.body, (node) => this.#place(node));
  }

  /** Declares what the body needs. Call it once that has been printed. */
  declarations(): Code {
    return js`var ${list([this.#context.names.result, ...this.#sink.temporaries])}; `;
  }

  /**
   * The code that suspends, and gives the outcome of the call that was made last. `args` are for the runtime's `take`.
   */
  suspend(args: Code = ""): Code {
    const { chain, result, runtime } = this.#context.names;
    if (this.#isPlainGenerator)
      return js`(${chain} = 0, ${chain} = yield* ${runtime}.pause(${result}), ${runtime}.take(${args}))`;
    return args ? js`(yield ${result}, ${runtime}.take(${args}))` : js`${runtime}.take(yield ${result})`;
  }

  /** Returns false if it has seen to all that is inside the node. */
  #place(node: Node): boolean {
    const context = this.#context;
    const { points, printer } = context;
    const sink = this.#sink;
    if (this.#takesDirectStyle(node)) {
      printer.replace(node, () => compileLoop(context, this.#unit, node, (args) => this.suspend(args)));
      return false;
    }
    if (needsLowering(node, points)) sink.lower(node);
    else if (points.isCall(node))
      printer.replace(node, () => js`...${sink.calls.spread(node, sink.value(node.argument))}`);
    else if (node.type === "AwaitExpression")
      printer.replace(node, () => js`${at(node.start)}${this.#await(node.argument)}`);
    else if (node.type === "YieldExpression") printer.replace(node, () => js`${at(node.start)}${this.#yield(node)}`);
    else if (node.type === "ReturnStatement" && node.argument && this.#unit.node.async && this.#unit.node.generator)
      this.#return(node);
    else if (isLoop(node) && points.has(node)) this.#loop(node);
    else if (node.type === "TryStatement" && (points.has(node) || pauses(node))) this.#try(node);
    return true;
  }

  #takesDirectStyle(node: Node): boolean {
    const { node: fn } = this.#unit;
    if (!isLoop(unlabelled(node)) || node.parent.type === "LabeledStatement" || !this.#context.points.has(node))
      return false;
    // A loop in direct style yields from outside the loop. If other code closes the generator at that `yield`, the
    // `finally` blocks in the loop would not run. And in an async generator, a `return` needs the rewrite in `#return`.
    if (pauses(node) || (fn.generator && holds(node, fn.async ? "ReturnStatement" : "TryStatement"))) return false;
    if (!canTakeApart(this.#context, this.#unit, node)) return false;
    walkOwn(node, (inner) => {
      if (this.#context.points.isTailCall(inner) && !this.#context.points.has(inner)) this.#sink.lower(inner);
    });
    return true;
  }

  #await(operand: Node): Code {
    const { names, preamble, development } = this.#context;
    const value = this.#sink.value(operand);
    return js`(yield ${development ? js`${names.development}.awaiting(${names.chain}, ${preamble.site(operand)}, ${value})` : js`(${value})`})`;
  }

  #yield({ argument, delegate }: Node): Code {
    const { chain, result, runtime } = this.#context.names;
    const value = argument ? this.#sink.value(argument) : "void 0";
    if (!this.#isPlainGenerator) {
      return delegate
        ? js`(yield* ${runtime}.delegateAsync(() => ${chain}, ${value}))`
        : js`(yield ${runtime}.item(${value}))`;
    }
    const operand = delegate
      ? js`${result} = ${value}, ${result} = ${runtime}.delegate(${chain}, ${result})`
      : js`${result} = ${value}`;
    return js`(${operand}, ${chain} = 0, ${result} = yield${delegate ? "*" : ""} ${result}, ${chain} = ${runtime}.rejoin(), ${result})`;
  }

  /**
   * An async generator awaits what it returns. Usually the async generator around the body does that. But inside a
   * `try` or a `for…of`, the `await` must come before their `catch`, `finally` or closing, so there the body does it.
   */
  #return(node: Node): void {
    const { names, printer } = this.#context;
    let isGuarded = false;
    for (let outer = node; outer !== this.#unit.node; outer = outer.parent)
      isGuarded ||= /^(Try|ForOf)Statement$/.test(outer.type);
    printer.replace(
      node,
      () =>
        js`return ${names.runtime}.final(${isGuarded ? this.#await(node.argument) : this.#sink.value(node.argument)});`,
    );
  }

  /** The statement with which a `catch` or `finally` block starts, if someone else may have resumed the generator. */
  #rejoin(): Code {
    const { chain, runtime } = this.#context.names;
    return this.#isPlainGenerator ? js`${chain} = ${runtime}.rejoin(${chain}); ` : "";
  }

  #try({ handler, finalizer }: Node): void {
    const context = this.#context;
    const { names, printer } = context;
    const error = names.local("error");
    if (finalizer)
      printer.replace(finalizer, (body) => js`{ ${this.#rejoin()}${names.runtime}.failed(${names.chain}); ${body()} }`);
    if (!handler) return;
    const start = (name: Code): Code => js`${this.#rejoin()}${caught(context, name)}; `;
    printer.replace(handler, () => {
      const { param, body } = handler;
      if (param?.type === "Identifier")
        return js`catch (${param}) { ${start(printer.bare(param))}${printer.print(body)} }`;
      return js`catch (${error}) { ${start(error)}${param ? js`let ${printer.print(param)} = ${error}; ` : ""}${printer.print(body)} }`;
    });
  }

  #loop(loop: Node): void {
    const { names, costs, printer } = this.#context;
    const check = js`if (${mustSuspend(names, costs.ofRound(loop))}) ${this.suspend()}; `;
    printer.replace(loop.body, (body) => js`{ ${check}${body()} }`);
    // A `using` is disposed of at the end of each round, which only the language's own loop does.
    if (loop.type !== "ForOfStatement" || loop.left.kind?.endsWith("using")) return;
    printer.replace(labelsOf(loop)[0] ?? loop, () => (loop.await ? this.#forAwait(loop) : this.#forOf(loop)));
  }

  /** The parts that both kinds of `for…of` have, when they are spelt out. */
  #spellOut(loop: Node, open: (iterable: Code) => Code, item: Code): { start: Code; labels: Code; body: Code } {
    const { printer } = this.#context;
    const isDeclaration = loop.left.type === "VariableDeclaration";
    const assignment = js`${printer.print(loop.left)} = ${item}`;
    // The loop's variables exist, unset, while its iterable is evaluated.
    const unset = isDeclaration && loop.left.kind !== "var" ? targetsOf(loop.left.declarations[0].id) : [];
    const isRead = (id: Node): boolean =>
      !!this.#context.scopes.bindingOf(id)?.references.some(({ node }) => contains(loop.right, node));
    const deadZone = unset.filter(isRead).map(({ name }) => `let ${name}; `);
    const opened = open(js`(${portable(loop.right, printer.print(loop.right))})`);
    const label = this.#context.names.local("opened");
    return {
      start: deadZone.length > 0 ? js`${label}: { ${opened}; break ${label}; ${deadZone}} ` : js`${opened}; `,
      labels: labelsOf(loop).map(({ label }) => js`${label as Node}: `),
      body: js`${isDeclaration ? assignment : js`(${assignment})`}; ${printer.print(loop.body)} `,
    };
  }

  /** A `for…of`, spelt out so that its iterator is called on the chain. */
  #forOf(loop: Node): Code {
    const context = this.#context;
    const { chain, runtime } = context.names;
    const [iterable, cursor, index, step, error] = ["list", "cursor", "index", "step", "error"].map((stem) =>
      context.names.fresh(stem),
    );
    const iteration: Iteration = { list: iterable, cursor, index, step };
    const open = (code: Code): Code => js`${iterable} = ${code}, ${cursor} = ${cursorFor(context, iterable)}`;
    const { start, labels, body } = this.#spellOut(loop, open, nextItem(iteration));
    return [
      js`{ let ${iterable}, ${cursor}, ${step}, ${index} = 0; ${start}try { ${labels}for (;;) { `,
      js`if (${iterationStops(context, loop, iteration)}) { if (!${chain}.signal) break; ${this.suspend()}; continue; } ${body}} } `,
      js`catch (${error}) { ${this.#rejoin()}throw ${runtime}.abandon(${chain}, ${cursor}, ${error}); } `,
      js`finally { ${this.#rejoin()}${cursor}?.close(); } }`,
    ];
  }

  /** A `for await`, spelt out with `yield` for each `await` of the language's protocol. */
  #forAwait(loop: Node): Code {
    const context = this.#context;
    const { names } = context;
    const [cursor, left, error] = ["cursor", "left", "error"].map((stem) => names.fresh(stem));
    const open = (code: Code): Code => js`${cursor} = ${names.runtime}.iterateAsync(${code})`;
    const { start, labels, body } = this.#spellOut(loop, open, js`${cursor}.value`);
    const next = this.#sink.call(traced(context, loop.right, js`${cursor}.call(${names.chain})`));
    const leave = js`const ${left} = ${cursor}.leave(); if (${left})`;
    return [
      js`{ let ${cursor}; ${start}try { ${labels}while (!${cursor}.ends(yield ${next})) { ${body}} } `,
      js`catch (${error}) { ${names.runtime}.failed(${names.chain}); try { ${leave} yield ${left}[0]; } catch {} throw ${error}; } `,
      js`finally { ${leave} ${cursor}.left(yield ${left}[0]); } }`,
    ];
  }
}

import { labelsOf, type Node } from "../ast.ts";
import { type Code, js, list } from "../emit/code.ts";
import { type Context, mustSuspend } from "../emit/context.ts";
import { type Iteration, iterationStops, nextItem } from "../emit/iteration.ts";
import type { Adder } from "./adder.ts";
import type { Frame } from "./frame.ts";
import { leaves, type Route } from "./jumps.ts";

/** Adds the steps of one round of a loop, given the statement that ends the loop, and the loop's own point. */
type Round = (end: string, point: number) => void;

/** Rewrites loops. Each becomes a `for` that starts with its preemption point, so resuming just enters it. */
export class Loops {
  readonly #adder: Adder;
  readonly #frame: Frame;
  readonly #context: Context;

  constructor(adder: Adder) {
    this.#adder = adder;
    this.#frame = adder.frame;
    this.#context = adder.frame.context;
  }

  add(loop: Node): void {
    if (loop.type === "ForOfStatement") this.#forOf(loop);
    else if (loop.type === "ForInStatement") this.#forIn(loop);
    else this.#count(loop);
  }

  /** `for (;;)`, `while` and `do`. */
  #count(loop: Node): void {
    const [adder, frame] = [this.#adder, this.#frame];
    const { points, printer, scopes } = this.#context;
    const { init, test, update } = loop;
    const bindings = scopes.declaredBy(loop);
    for (const binding of bindings) frame.variables.move(binding);
    if (init?.type === "VariableDeclaration") adder.add(init);
    else if (init) frame.variables.reusing(() => adder.expressions.effect(init));

    const isDo = loop.type === "DoWhileStatement";
    const hasTail = isDo || points.has(update);
    const body = (): void => frame.withCopies(bindings, () => adder.add(loop.body));
    const round: Round = (end) => {
      const check = (): void => {
        if (test) frame.variables.reusing(() => frame.plain(js`if (!(${adder.expressions.value(test)})) ${end} `));
      };
      if (!isDo) check();
      if (hasTail) this.#continuing(loop, body);
      else body();
      if (isDo) check();
      else if (hasTail) adder.expressions.effect(update as Node);
    };
    this.#repeat(loop, round, update && !hasTail ? [printer.print(update)] : []);
  }

  /** Adds a body after which more must run, so that its `continue` becomes a `break`. */
  #continuing(loop: Node, emit: () => void): void {
    const frame = this.#frame;
    const label = this.#context.names.fresh("next");
    const route: Route = ({ node, target }, onward) =>
      target === loop && node.type === "ContinueStatement" ? `break ${label};` : onward();
    frame.compound(() => js`${label}: { ${frame.jumps.through(route, () => frame.sequence(emit))}} `);
  }

  #forIn(loop: Node): void {
    const { frame, expressions } = this.#adder;
    const { runtime } = this.#context.names;
    const object = expressions.hold(expressions.value(loop.right), true);
    const keys = expressions.hold(js`${runtime}.keysOf(${object})`, true);
    const index = this.#index();
    const round: Round = (end) => {
      frame.plain(js`if (${index} >= ${keys}.length) ${end} `);
      const key = expressions.hold(js`${keys}[${index}++]`, false);
      frame.plain(js`if (${runtime}.lacks(${object}, ${key})) continue; `);
      this.#visit(loop, key);
    };
    this.#repeat(loop, round, []);
  }

  #forOf(loop: Node): void {
    const { frame, expressions } = this.#adder;
    const context = this.#context;
    const { runtime, chain } = context.names;
    const iterable = expressions.hold(expressions.value(loop.right), true);
    const cursor = context.callees.isNewArray(loop.right) ? undefined : expressions.hold(js`${runtime}.iterate(${iterable})`, true);
    const iteration: Iteration = { list: iterable, cursor, index: this.#index() };
    const round: Round = (end, point) => {
      const suspend = cursor ? js`if (${chain}.signal) ${frame.suspendAt(point)}` : "";
      frame.plain(js`if (${iterationStops(context, loop, iteration)}) { ${suspend}${end} } `);
      this.#visit(loop, nextItem(iteration));
    };
    if (!cursor) {
      this.#repeat(loop, round, []);
      return;
    }

    let [isBroken, isLeft] = [false, false];
    const watch: Route = (jump, onward) => {
      isLeft ||= leaves(jump, loop);
      isBroken ||= jump.target === loop && jump.node.type === "BreakStatement";
      return onward();
    };
    const error = context.names.local("error");
    frame.compound(() => [
      js`try { ${frame.attempt(() => this.#repeat(loop, round, [], watch))}} `,
      js`catch (${error}) { throw ${runtime}.abandon(${chain}, ${cursor}, ${error}); } `,
      isLeft ? js`finally { if (!${chain}.signal) ${cursor}?.close(); } ` : "",
      isBroken && !isLeft ? js`${cursor}?.close(); ` : "",
    ]);
  }

  #index(): string {
    const index = this.#frame.variables.temporary(true, "sure");
    this.#frame.plain(js`${index} = 0; `);
    return index;
  }

  /** Adds the body of a `for…of` or `for…in`, for one item. */
  #visit(loop: Node, item: Code): void {
    this.#frame.scope(this.#context.scopes.declaredBy(loop), () => {
      this.#adder.assign(loop.left.declarations?.[0].id ?? loop.left, item);
      this.#adder.add(loop.body);
    });
  }

  /** `watch` sees each jump in the loop. */
  #repeat(loop: Node, round: Round, update: Code[], watch: Route = (_, onward) => onward()): void {
    const frame = this.#frame;
    const { points } = this.#context;
    const watched: Round = (end, point) => frame.jumps.through(watch, () => round(end, point));
    const hasPoints = [loop.test, loop.update, loop.body].some((part) => points.has(part));
    frame.loopDepth++;
    frame.compound(() => (hasPoints ? this.#withPoints(loop, watched, update) : this.#tight(loop, watched, update)));
    frame.loopDepth--;
  }

  #withPoints(loop: Node, round: Round, update: Code[]): Code {
    const frame = this.#frame;
    const { variables } = frame;
    const { names, costs, points } = this.#context;
    const point = ++frame.points;
    const isInnermost = !points.hasLoop(loop.body);
    const dead = new Set([names.point]);
    if (isInnermost) variables.onUse = (name) => dead.add(names.result).add(name);
    const body = frame.sequence(() => {
      frame.plain(js`if (${mustSuspend(names, costs.ofRound(loop))}) ${frame.suspendAt(point)}`);
      round("break;", point);
    });
    variables.onUse = undefined;
    // In an innermost loop, the engine is to see that `point` is 0 until a call in the loop has been resumed, and that
    // what one round has made is not saved in the next. It can then do without the tests, and without making the objects.
    const entry = isInnermost ? js`${names.point} = ${frame.isPast(point)} ? ${names.runtime}.same(${names.point}) : 0` : "";
    return js`${labelsFor(loop)}for (${entry}; ; ${list([...update, `${[...dead].join(" = ")} = 0`])}) { ${body}} `;
  }

  /**
   * A loop with no point inside counts in a local variable. When that runs out it leaves the loop to ask the scheduler,
   * and enters again if it may go on: a call inside would keep the engine from hoisting anything out.
   */
  #tight(loop: Node, round: Round, update: Code[]): Code {
    const frame = this.#frame;
    const { names, costs } = this.#context;
    const { chain } = names;
    const [done, budget] = [names.fresh("done"), names.local("budget")];
    const giveBack = js`${chain}.budget = ${budget}; `;
    const route: Route = (jump, onward) => {
      if (jump.target === loop && jump.node.type === "BreakStatement") return `break ${done};`;
      return leaves(jump, loop) ? js`{ ${giveBack}${onward()} }` : onward();
    };
    const point = ++frame.points;
    const cost = costs.ofRound(loop);
    const body = frame.jumps.through(route, () => frame.sequence(() => round(`break ${done};`, point)));
    frame.variables.passing.add(budget);
    const head = js`${budget} = ${chain}.budget | 0; (${budget} = ${budget} - ${cost} | 0) > ${-cost}; ${list(update)}`;
    return js`${done}: for (;;) { ${labelsFor(loop)}for (${head}) { ${body}} if (${chain}.tick()) ${frame.suspendAt(point)}} ${giveBack}`;
  }
}

function labelsFor(loop: Node): Code {
  return labelsOf(loop).map(({ label }) => js`${label as Node}: `);
}

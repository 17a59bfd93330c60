import { COST } from "../analysis/costs.ts";
import { labelsOf, type Node } from "../ast.ts";
import { type Code, js, list } from "../emit/code.ts";
import { type Context, mustSuspend } from "../emit/context.ts";
import { cursorFor, type Iteration, iterationStops, nextItem } from "../emit/iteration.ts";
import type { Adder } from "./adder.ts";
import type { Frame } from "./frame.ts";
import { leaves, type Route } from "./jumps.ts";

/**
 * Once a `for…in` has suspended, the rest of it runs on a slower path. So one with a cheap body does not suspend until
 * it has visited more than this many keys.
 */
const FEW_KEYS = 16;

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

  /**
   * The output keeps a real `for…in`, since the engine reads properties fastest by that loop's keys. But such a loop
   * cannot be entered again half way. So to suspend, it runs to its end without its body, and collects the remaining
   * keys in `rest`. After that an outer `do` takes one key of `rest` at a time, and enters the `for…in` over a dummy
   * object of one key.
   */
  #forIn(loop: Node): void {
    const { frame, expressions } = this.#adder;
    const { names, costs } = this.#context;
    const { runtime, chain } = names;
    // `object[key]` is fast only if the engine sees that the loop is over that same variable. So avoid a temporary.
    const object =
      loop.right.type === "Identifier"
        ? (expressions.keep(loop.right) ?? expressions.value(loop.right))
        : expressions.hold(expressions.value(loop.right), true);
    const rest = expressions.hold("null", true);
    const [isStopping, count, found] = [0, 0, 0].map(() => frame.variables.temporary(false));
    const [done, stop] = [names.fresh("done"), names.fresh("stop")];
    const cost = costs.ofRound(loop);
    const check = js`(${chain}.budget -= ${cost}) <= 0${cost < COST.unknownWork ? js` && (${rest} || ${count} > ${FEW_KEYS})` : ""} && ${chain}.tick()`;
    const round = (): void => {
      frame.plain(js`if (${rest} && (${found} = ${rest}.next()) === void 0) break ${done}; `);
      const key = expressions.hold(found, true);
      frame.suspendIf(check);
      this.#continuing(loop, () => this.#visit(loop, key));
    };
    const route: Route = ({ node, target }, onward) =>
      target === loop && node.type === "BreakStatement" ? `break ${done};` : onward();
    frame.compound(() => {
      const { exit } = frame;
      frame.exit = stop;
      const [body, clear] = frame.jumps.through(route, () => this.#rounds(loop, round));
      frame.exit = exit;
      return [
        js`${done}: do { ${isStopping} = false; ${count} = 0; for (${found} in ${rest} ? ${runtime}.oneKey : ${object}) { `,
        js`if (${isStopping}) { ${rest}.add(${found}); continue; } ${stop}: { ${body}${count}++; ${clear}; continue; } `,
        js`${isStopping} = true; ${rest} ??= ${runtime}.keysOf(${object}); } if (${isStopping}) break ${exit}; } while (${rest}); `,
      ];
    });
  }

  #forOf(loop: Node): void {
    const { frame, expressions } = this.#adder;
    const context = this.#context;
    const { runtime, chain } = context.names;
    const iterable = expressions.hold(expressions.value(loop.right), true);
    const cursor = context.callees.isNewArray(loop.right)
      ? undefined
      : expressions.hold(cursorFor(context, iterable), true);
    const iteration: Iteration = { list: iterable, cursor, index: this.#index(), step: frame.result };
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
    frame.compound(() =>
      points.hasLoop(loop.body) ? this.#outer(loop, watched, update) : this.#innermost(loop, watched, update),
    );
  }

  /** A loop with other loops inside it. */
  #outer(loop: Node, round: Round, update: Code[]): Code {
    const frame = this.#frame;
    const { names, costs } = this.#context;
    const point = ++frame.points;
    const [body, clear] = this.#rounds(loop, () => {
      frame.plain(js`if (${mustSuspend(names, costs.ofRound(loop))}) ${frame.suspendAt(point)}`);
      round("break;", point);
    });
    return js`${labelsFor(loop)}for (;; ${list([...update, clear])}) { ${body}} `;
  }

  /**
   * Gives the steps of one iteration, and the expression that ends it by clearing `point`. In an innermost loop that
   * also clears the iteration's variables. Otherwise a suspension in the next iteration could save an object that is
   * left in one, and so the optimiser would have to allocate objects that it could have done without.
   */
  #rounds(loop: Node, emit: () => void): [body: Code, clear: Code] {
    const frame = this.#frame;
    const { variables, isSeldomResumed } = frame;
    const { names, points } = this.#context;
    const dead = new Set([names.point]);
    frame.isSeldomResumed = !points.hasLoop(loop.body);
    if (frame.isSeldomResumed) variables.onUse = (name) => dead.add(names.result).add(name);
    frame.loopDepth++;
    const body = frame.sequence(emit);
    frame.loopDepth--;
    frame.isSeldomResumed = isSeldomResumed;
    variables.onUse = undefined;
    return [body, `${[...dead].join(" = ")} = 0`];
  }

  /**
   * When the budget runs out, an innermost loop exits to call `tick`, and is entered again if the job may go on. With
   * that call inside the loop, the optimiser could hoist nothing out of it. A loop with no calls on the chain also
   * keeps the budget in a local variable, and writes it back as it ends.
   */
  #innermost(loop: Node, round: Round, update: Code[]): Code {
    const frame = this.#frame;
    const { names, costs, points } = this.#context;
    const { chain, point, runtime } = names;
    const [done, budget] = [names.fresh("done"), names.local("budget")];
    const makesCalls = [loop.test, loop.update, loop.body].some((part) => points.has(part));
    const giveBack = makesCalls ? "" : js`${chain}.budget = ${budget}; `;
    const route: Route = (jump, onward) => {
      if (jump.target === loop && jump.node.type === "BreakStatement") return `break ${done};`;
      return giveBack && leaves(jump, loop) ? js`{ ${giveBack}${onward()} }` : onward();
    };
    const own = ++frame.points;
    const cost = costs.ofRound(loop);
    const [body, clear] = frame.jumps.through(route, () => this.#rounds(loop, () => round(`break ${done};`, own)));
    if (!makesCalls) frame.variables.passing.add(budget);
    // `point` is 0 here unless a call in the loop is being resumed. Only that case calls `same`, so until it happens
    // the optimiser takes `point` for the constant 0, and drops the loop's tests of it.
    const head = makesCalls
      ? js`${point} = ${frame.isPast(own)} ? ${runtime}.same(${point}) : 0; ${point} || (${chain}.budget -= ${cost}) > ${-cost}; ${list([...update, clear])}`
      : js`${budget} = ${chain}.budget | 0; (${budget} = ${budget} - ${cost} | 0) > ${-cost}; ${list(update)}`;
    return js`${done}: for (;;) { ${labelsFor(loop)}for (${head}) { ${body}} if (${chain}.tick()) ${frame.suspendAt(own)}} ${giveBack}`;
  }
}

function labelsFor(loop: Node): Code {
  return labelsOf(loop).map(({ label }) => js`${label as Node}: `);
}

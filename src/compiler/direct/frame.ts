import type { Binding, Unit } from "../analysis/scopes.ts";
import type { Node } from "../ast.ts";
import { type Code, js } from "../emit/code.ts";
import type { Context } from "../emit/context.ts";
import { Jumps } from "./jumps.ts";
import { Variables } from "./variables.ts";

/*
 * Code in direct style suspends by setting `point` and breaking out to its `exit`. It resumes by running from its top
 * with `point` still set. Points are numbered in the order of the source, and whatever comes before a point is skipped
 * while `point` is that or higher. Code after it runs as usual, so `point` can stay set. Only a loop must clear it, at
 * the end of each iteration, or the next iteration would skip the same code.
 */

/** A step of a sequence. It has the points above `before`, up to `last`. */
interface Step {
  readonly code: Code;
  readonly before: number;
  readonly last: number;
  /** Whether it is nothing but a point, and so is over when it is resumed at. */
  readonly isPoint?: boolean;
}

/** The state of a function, or of one loop in a generator, as it is compiled in direct style. */
export class Frame {
  readonly context: Context;
  readonly unit: Unit;
  readonly variables: Variables;
  readonly jumps: Jumps;
  /** The label to break to, to suspend. */
  exit: string;
  /**
   * The variable with the latest call's result. It is wrapped in an array because code that is a plain string is
   * assumed to name a temporary that keeps its value, and the next call overwrites this one.
   */
  readonly result: Code;
  /** The highest point so far. */
  points = 0;
  /** How many loops are around the code being added. */
  loopDepth = 0;
  /** Whether the code being added is small and hot, and seldom resumed at its calls. See `#unlessPast`. */
  isSeldomResumed = false;
  /** The `try` blocks so far in the innermost one, each as the point before it and its last. */
  innerTries: number[] = [];
  #steps: Step[] = [];

  constructor(context: Context, unit: Unit, root: Node) {
    this.context = context;
    this.unit = unit;
    this.variables = new Variables(context);
    this.jumps = new Jumps(context, root);
    this.exit = context.names.local("exit");
    this.result = [context.names.result];
  }

  /** Adds code that has no points. */
  plain(code: Code): void {
    this.#steps.push({ code, before: this.points, last: this.points });
  }

  /** Adds the code that `make` gives, with whatever points it takes. */
  compound(make: () => Code): void {
    const before = this.points;
    const code = make();
    this.#steps.push({ code, before, last: this.points });
  }

  /** Adds a call that may suspend. */
  call(code: Code, unwinds?: Code): Code {
    const { chain, result } = this.context.names;
    // An async callee sets the signal just to have its promise reported, and `unwinds` tells that from a suspension.
    // Outside a loop the test is left out: the function saves its frame, and `save` resumes it at once. In a loop that
    // would be slow. There the test is also a call that has seldom run, so the optimiser can drop the path behind it.
    const test = unwinds ?? (this.loopDepth > 0 ? js`${chain}.unwinds(${result})` : undefined);
    this.plain(js`${result} = ${code}; `);
    this.suspendIf(js`${chain}.signal${test ? js` && ${test}` : ""}`);
    return this.result;
  }

  /** Adds a point, from just after which the code resumes. */
  suspendIf(test: Code): void {
    const last = ++this.points;
    this.#steps.push({ code: js`if (${test}) ${this.suspendAt(last)}`, before: last - 1, last, isPoint: true });
  }

  suspendAt(point: number): Code {
    return js`{ ${this.context.names.point} = ${point}; break ${this.exit}; } `;
  }

  /** The test for whether the code is running as usual, or being resumed at or before a point. */
  isAtMost(last: number): Code {
    const { point } = this.context.names;
    return last === 0 ? `!${point}` : `${point} < ${last + 1}`;
  }

  isPast(last: number): Code {
    const { point } = this.context.names;
    return last === 0 ? point : `${point} > ${last}`;
  }

  /** Gives the steps that `emit` adds, as statements that resuming can find its way through. */
  sequence(emit: () => void): Code {
    const outer = this.#steps;
    const steps: Step[] = [];
    this.#steps = steps;
    emit();
    this.#steps = outer;

    const output: Code[] = [];
    let waiting: Code[] = [];
    for (const { code, before, last, isPoint } of steps) {
      if (isPoint || last === before) waiting.push(code);
      if (last === before) continue;
      if (waiting.length > 0) output.push(this.#unlessPast(before, waiting));
      if (!isPoint) output.push(last === this.points ? code : this.#unlessPast(last, code));
      waiting = [];
    }
    return [output, waiting];
  }

  /**
   * Wraps code so that it is skipped when resuming past the point `last`. After such an `if`, the optimiser no longer
   * knows what the code has put in variables, such as the method that is called next. But it drops a branch with an
   * operation that has never run, so hot code gets `else -point`. The price is that the function is optimised again
   * when it is first resumed there.
   */
  #unlessPast(last: number, code: Code): Code {
    const otherwise = this.isSeldomResumed ? js`else -${this.context.names.point}; ` : "";
    return js`if (${this.isAtMost(last)}) { ${code}} ${otherwise}`;
  }

  /** Adds an `if`. When resuming, the point decides instead of the test. */
  branch(test: Code, then: () => void, otherwise?: () => void): void {
    this.compound(() => {
      const before = this.points;
      const first = this.sequence(then);
      const middle = this.points;
      const second = otherwise ? js`else { ${this.sequence(otherwise)}} ` : "";
      let decision = js`${this.isPast(before)} ? ${this.isAtMost(middle)} : (${test})`;
      if (this.points === before) decision = test;
      else if (this.points === middle) decision = js`${this.isPast(before)} || (${test})`;
      else if (middle === before) decision = js`${this.isAtMost(before)} && (${test})`;
      return js`if (${decision}) { ${first}} ${second}`;
    });
  }

  /** Adds a block with variables of its own. */
  scope(bindings: readonly Binding[], emit: () => void): void {
    const { variables } = this;
    variables.reusing(() => {
      const boxes = bindings.map((binding) => variables.move(binding));
      this.withCopies(bindings, () => {
        for (const box of boxes) if (box) this.plain(box);
        emit();
      });
    });
  }

  /** Adds steps in a block that has its own copies of the variables that closures keep. */
  withCopies(bindings: readonly Binding[], emit: () => void): void {
    const copies = this.variables.declareCopies(bindings);
    if (copies) this.compound(() => js`{ ${copies}${this.sequence(emit)}} `);
    else emit();
  }

  /** Gives the contents of a `try` block, which start by throwing the error that a call in it is being resumed with. */
  attempt(emit: () => void): Code {
    const { point, runtime } = this.context.names;
    const [outer, before] = [this.innerTries, this.points];
    this.innerTries = [];
    const body = this.sequence(emit);
    const inner = this.innerTries;
    this.innerTries = outer;
    if (this.points === before) return body;
    outer.push(before, this.points);
    return js`if (${this.isPast(before)}) ${runtime}.take(${inner.length > 0 ? `${point}, [${inner.join(", ")}]` : ""}); ${body}`;
  }
}

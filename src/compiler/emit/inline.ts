import { type Node, walkOwn } from "../ast.ts";
import { CallLowering, type Sink } from "./calls.ts";
import { type Code, js, list, portable } from "./code.ts";
import type { Context } from "./context.ts";

/**
 * The steps of a call as a comma expression. That will do for a tail call, and wherever `yield` can do the suspending.
 */
export class InlineSink implements Sink {
  readonly calls: CallLowering;
  /** The temporaries that it has used. */
  readonly temporaries: string[] = [];
  readonly #context: Context;
  readonly #suspend: Code;
  #used = 0;
  #steps: Code[] = [];

  /** `suspend` is the code that suspends after a call, and gives that call's result. */
  constructor(context: Context, suspend: Code = "") {
    this.#context = context;
    this.#suspend = suspend;
    this.calls = new CallLowering(context, this);
  }

  /** Gives the steps that `make` takes and its result, as one expression. */
  sequence(make: () => Code): Code {
    const [steps, used] = [this.#steps, this.#used];
    this.#steps = [];
    const result = make();
    const code = js`(${list([...this.#steps, result])})`;
    [this.#steps, this.#used] = [steps, used];
    return code;
  }

  /** Has the printer lower a call. */
  lower(node: Node): void {
    this.#context.printer.replace(node, () => this.sequence(() => this.calls.lower(node)));
  }

  value(node: Node): Code {
    return portable(node, this.#context.printer.print(node));
  }

  arguments(nodes: Node[]): Code[] {
    return nodes.map((node) => [this.value(node)]);
  }

  hold(code: Code): Code {
    const index = this.#used++;
    this.temporaries[index] ??= this.#context.names.local(`w${index}`);
    this.#steps.push(js`${this.temporaries[index]} = ${code}`);
    return this.temporaries[index];
  }

  call(code: Code, unwinds?: Code): Code {
    const { result, chain } = this.#context.names;
    return js`(${result} = ${code}, ${chain}.signal${unwinds ? js` && ${unwinds}` : ""} ? ${this.#suspend} : ${result})`;
  }

  choose(test: Code, then: () => Code, otherwise: () => Code): Code {
    return js`(${test} ? ${this.sequence(then)} : ${this.sequence(otherwise)})`;
  }

  isName(): boolean {
    return false;
  }
}

/** Has the printer lower a function's tail calls that have no point inside them. Gives the sink that will do it. */
export function lowerTailCalls(context: Context, fn: Node): InlineSink {
  const { points } = context;
  const sink = new InlineSink(context);
  walkOwn(fn.body, (node) => {
    if (points.isTailCall(node) && !points.has(node)) sink.lower(node);
  });
  return sink;
}

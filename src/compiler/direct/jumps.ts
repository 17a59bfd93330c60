import { contains, jumpTarget, type Node, walkOwn } from "../ast.ts";
import { type Code, js, portable } from "../emit/code.ts";
import type { Context } from "../emit/context.ts";

/** A `return`, `break` or `continue`. */
export interface Jump {
  readonly node: Node;
  /** The statement that it leaves or goes on with. Undefined for a `return`. */
  readonly target: Node | undefined;
  readonly value: Code | undefined;
}

/** Gives the code for a jump inside a statement that has been rewritten. `onward` gives what it would be otherwise. */
export type Route = (jump: Jump, onward: () => Code) => Code;

/** Whether a jump goes to somewhere outside a statement. */
export function leaves({ target }: Jump, statement: Node): boolean {
  return !contains(statement, target ?? statement.parent) || !target;
}

/** Prints the jumps of some code in direct style, by way of the loops and `finally` blocks that they must pass. */
export class Jumps {
  readonly #context: Context;
  readonly #routes: Route[] = [];

  constructor(context: Context, root: Node) {
    const { printer } = context;
    this.#context = context;
    walkOwn(root, (node) => {
      if (!/^(Return|Break|Continue)Statement$/.test(node.type)) return;
      printer.replace(node, () =>
        this.of(node, node.argument ? portable(node.argument, printer.print(node.argument)) : undefined),
      );
    });
  }

  /** The code for a jump statement, given what it returns. */
  of(node: Node, value: Code | undefined): Code {
    return this.print({ node, value, target: node.type === "ReturnStatement" ? undefined : jumpTarget(node) });
  }

  print(jump: Jump, depth: number = this.#routes.length): Code {
    if (depth > 0) return this.#routes[depth - 1](jump, () => this.print(jump, depth - 1));
    const { node, value } = jump;
    if (jump.target) return [this.#context.printer.splice(node), this.#context.source[node.end - 1] === ";" ? "" : ";"];
    return js`${{ start: node.start, end: node.start + "return".length }}${value ? js` (${value})` : ""};`;
  }

  /** Runs `emit`, with each jump that it prints sent by `route`. */
  through<Result>(route: Route, emit: () => Result): Result {
    this.#routes.push(route);
    const result = emit();
    this.#routes.pop();
    return result;
  }
}

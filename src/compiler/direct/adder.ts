import type { Node } from "../ast.ts";
import type { Code } from "../emit/code.ts";
import type { Expressions } from "./expressions.ts";
import type { Frame } from "./frame.ts";

/** What the rewriting of one kind of statement needs, to add the statements inside it. */
export interface Adder {
  readonly frame: Frame;
  readonly expressions: Expressions;
  add(statement: Node | null): void;
  addAll(block: Node): void;
  assign(pattern: Node, value: Code): void;
}

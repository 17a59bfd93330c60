import { isLoop, type Node, statementsOf, targetsOf, unlabelled } from "../ast.ts";
import { type Code, js } from "../emit/code.ts";
import type { Context } from "../emit/context.ts";
import { printStatement } from "../emit/signature.ts";
import type { Adder } from "./adder.ts";
import { Expressions } from "./expressions.ts";
import type { Frame } from "./frame.ts";
import { Loops } from "./loops.ts";
import { addSwitch } from "./switch.ts";
import { addTry } from "./try.ts";

/** Rewrites the statements that hold preemption points so that they can be left and entered again. */
export class Statements implements Adder {
  readonly expressions: Expressions;
  readonly frame: Frame;
  readonly #context: Context;
  readonly #loops: Loops;

  constructor(frame: Frame) {
    this.frame = frame;
    this.#context = frame.context;
    this.expressions = new Expressions(frame);
    this.#loops = new Loops(this);
  }

  /** Adds a statement of a scope whose variables have moved to the top. */
  add(node: Node | null): void {
    if (!node) return;
    const { frame } = this;
    if (node.type === "VariableDeclaration") this.#declaration(node);
    else if (this.#context.points.has(node)) frame.variables.reusing(() => this.#takeApart(node));
    else frame.plain(printStatement(this.#context, node));
  }

  addAll(block: Node): void {
    for (const statement of statementsOf(block)) this.add(statement);
  }

  /** Adds the assignment of a value to a pattern. */
  assign(pattern: Node, value: Code): void {
    const { printer, scopes } = this.#context;
    const declared = targetsOf(pattern).filter((id) => scopes.bindingOf(id)?.id === id);
    const kept = declared.map((id) => this.frame.variables.keep(scopes.bindingOf(id)));
    this.frame.plain(js`(${printer.bare(pattern)} = ${value}); ${kept}`);
  }

  #declaration({ declarations, kind }: Node): void {
    const { points, printer, scopes } = this.#context;
    for (const { id, init } of declarations) {
      // Without points it stays as written, where an anonymous function takes the variable's name.
      const value = (node: Node): Code =>
        points.has(node) ? this.expressions.value(node) : js`(${printer.print(node)})`;
      if (init) this.frame.variables.reusing(() => this.assign(id, value(init)));
      // A block's variable may still have the value of the round before, or of another block's.
      else if (kind !== "var" && scopes.bindingOf(id)?.scope !== this.frame.unit.scopes[0]) this.assign(id, "void 0");
    }
  }

  #takeApart(node: Node): void {
    const { frame, expressions } = this;
    switch (node.type) {
      case "ExpressionStatement":
        expressions.effect(node.expression);
        break;
      case "ReturnStatement":
        frame.plain([frame.jumps.of(node, expressions.value(node.argument)), " "]);
        break;
      case "ThrowStatement": {
        const value = expressions.value(node.argument);
        frame.plain(js`${{ start: node.start, end: node.start + "throw".length }} (${value}); `);
        break;
      }
      case "BlockStatement":
        frame.scope(this.#context.scopes.declaredBy(node), () => this.addAll(node));
        break;
      case "IfStatement":
        frame.branch(
          expressions.value(node.test as Node),
          () => this.add(node.consequent),
          node.alternate ? () => this.add(node.alternate) : undefined,
        );
        break;
      case "LabeledStatement":
        if (isLoop(unlabelled(node))) this.#loops.add(unlabelled(node));
        else frame.compound(() => js`${node.label as Node}: { ${frame.sequence(() => this.add(node.body))}} `);
        break;
      case "SwitchStatement":
        addSwitch(this, node);
        break;
      case "TryStatement":
        addTry(this, node);
        break;
      default:
        this.#loops.add(node);
    }
  }
}

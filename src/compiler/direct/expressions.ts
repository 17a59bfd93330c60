import { childrenOf, isFunction, type Node, unwrap } from "../ast.ts";
import { CallLowering, needsLowering, type Sink } from "../emit/calls.ts";
import { type Code, js, portable } from "../emit/code.ts";
import type { Context } from "../emit/context.ts";
import type { Frame } from "./frame.ts";

/** The test for whether a logical operator goes on to its right side. `name` is the left side once that has run. */
function goesOn(operator: string, left: Code, name: Code = left): Code {
  if (operator === "&&") return left;
  return operator === "||" ? js`!(${left})` : js`(${left}) === null || ${name} === void 0`;
}

/**
 * Takes expressions apart, so that each call that may suspend is a statement. What comes before such a call goes into
 * temporaries, in order. What comes after it stays as it was written.
 */
export class Expressions implements Sink {
  readonly #frame: Frame;
  readonly #context: Context;
  readonly #calls: CallLowering;

  constructor(frame: Frame) {
    this.#frame = frame;
    this.#context = frame.context;
    this.#calls = new CallLowering(frame.context, this);
  }

  value(node: Node): Code {
    const { points, printer } = this.#context;
    if (!points.has(node)) return [portable(node, printer.print(node))];
    if (needsLowering(node, points)) return this.#calls.lower(node);
    switch (node.type) {
      case "SequenceExpression":
        for (const expression of node.expressions.slice(0, -1)) this.effect(expression);
        // Keep a comma. Without it, `typeof (f(), x)` or `delete (f(), a.b)` would act on the variable or property
        // itself.
        return js`(0, ${this.value(node.expressions[node.expressions.length - 1])})`;
      case "UnaryExpression":
        if (node.operator !== "delete" || unwrap(node.argument).type === "MemberExpression") {
          return this.#inOrder(node, [node.argument]);
        }
        this.effect(node.argument);
        return ["true"];
      case "ConditionalExpression":
        if (!points.has(node.consequent) && !points.has(node.alternate))
          return this.#inOrder(node, [node.test as Node]);
        return this.choose(
          this.value(node.test as Node),
          () => this.value(node.consequent),
          () => this.value(node.alternate as Node),
        );
      case "LogicalExpression": {
        if (!points.has(node.right)) return this.#inOrder(node, [node.left]);
        const { result } = this.#frame;
        const test = goesOn(node.operator, this.#inResult(this.value(node.left)), result);
        this.#frame.branch(
          test,
          this.#giving(() => this.value(node.right)),
        );
        return result;
      }
      case "AssignmentExpression":
        if (points.has(node.right)) return this.#assignment(node);
        return this.#inOrder(node, [node.left]);
      case "CallExpression":
      case "NewExpression": {
        if (node.arguments.some((argument) => points.has(argument))) return this.#inOrder(node, node.arguments);
        const callee = unwrap(node.callee);
        return this.#inOrder(node, callee.type === "MemberExpression" ? childrenOf(callee) : [callee]);
      }
      case "ObjectExpression":
        return this.#inOrder(node, node.properties.flatMap(operandsOfProperty));
      case "TemplateLiteral":
        return this.#inOrder(node, node.expressions);
      default:
        return this.#inOrder(node, childrenOf(node));
    }
  }

  /** Evaluates an expression whose value nobody wants. */
  effect(node: Node): void {
    const frame = this.#frame;
    const { points } = this.#context;
    const way = (part: Node | null) => (): void => frame.variables.reusing(() => this.effect(part as Node));
    if (node.type === "SequenceExpression" && points.has(node)) for (const part of node.expressions) way(part)();
    else if (node.type === "LogicalExpression" && node.operator !== "??" && points.has(node.right)) {
      frame.branch(goesOn(node.operator, this.value(node.left)), way(node.right));
    } else if (node.type === "ConditionalExpression" && (points.has(node.consequent) || points.has(node.alternate))) {
      frame.branch(this.value(node.test as Node), way(node.consequent), way(node.alternate));
    } else {
      const rest = this.value(node);
      if (!this.isName(rest)) frame.plain(js`(${rest}); `);
    }
  }

  arguments(nodes: Node[]): Code[] {
    const evaluated = this.#evaluate(nodes);
    return nodes.map((node, i) => evaluated[i] ?? this.value(node));
  }

  hold(code: Code, lasting: boolean): Code {
    const name = this.#frame.variables.temporary(lasting);
    this.#frame.plain(js`${name} = ${code}; `);
    return name;
  }

  call(code: Code, unwinds?: Code): Code {
    return this.#frame.call(code, unwinds);
  }

  choose(test: Code, then: () => Code, otherwise: () => Code): Code {
    this.#frame.branch(test, this.#giving(then), this.#giving(otherwise));
    return this.#frame.result;
  }

  isName(code: Code): boolean {
    return typeof code === "string" || code === this.#frame.result;
  }

  #inResult(code: Code): Code {
    const { result } = this.#frame;
    return code === result ? code : js`${result} = ${code}`;
  }

  /** The steps that leave the value which `make` gives in the frame's result. */
  #giving(make: () => Code): () => void {
    const frame = this.#frame;
    return () =>
      frame.variables.reusing(() => {
        const code = make();
        if (code !== frame.result) frame.plain(js`${this.#inResult(code)}; `);
      });
  }

  /** Prints a node with its operands evaluated, up to the last that has a point. */
  #inOrder(node: Node, operands: Node[]): Code {
    const { printer } = this.#context;
    this.#evaluate(operands).forEach((code, i) => {
      if (code) printer.replace(operands[i], () => code);
    });
    return [printer.print(node)];
  }

  /** What is left of each operand up to the last that has a point. Undefined for one that can stay as it is. */
  #evaluate(operands: Node[]): Array<Code | undefined> {
    const last = operands.findLastIndex((operand) => this.#context.points.has(operand));
    return operands.slice(0, last + 1).map((operand, i) => {
      if (operand.type !== "SpreadElement") return i < last ? this.keep(operand) : this.value(operand);
      const spread = js`...${this.#calls.spread(operand, this.value(operand.argument))}`;
      if (i === last) return spread;
      return js`...${this.hold(operand.parent.type === "ObjectExpression" ? js`{ ${spread} }` : js`[${spread}]`, true)}`;
    });
  }

  /**
   * Evaluates an operand into a temporary, since a later operand may suspend. A template's value or a computed key is
   * also converted here, as the language does before the next operand. Gives undefined if the operand can stay in
   * place.
   */
  keep(operand: Node): Code | undefined {
    const { parent } = operand;
    if (parent.type === "TemplateLiteral") return this.hold(["`$", "{", this.value(operand), "}`"], true);
    if (parent.key === operand) return this.hold(js`${this.#context.names.runtime}.key(${this.value(operand)})`, true);
    if (this.#isStable(operand)) return undefined;
    const code = this.value(operand);
    return typeof code === "string" ? code : this.hold(code, true);
  }

  /** Whether an expression gives the same, with no effect, whenever it is evaluated. */
  #isStable(expression: Node): boolean {
    const { scopes } = this.#context;
    const node = unwrap(expression);
    if (node.type !== "Identifier") return isFunction(node) || /^(Literal|Super|PrivateIdentifier)$/.test(node.type);
    const binding = scopes.bindingOf(node);
    if (!scopes.isConstant(binding)) return false;
    // Reading a variable too early throws, which must not be put off.
    const isReady = binding.readyAt <= node.start && !binding.scope.node.cases && binding.kind !== "other";
    return binding.kind === "function" || (binding.scope.owner === this.#frame.unit && isReady);
  }

  #assignment({ left, operator, right }: Node): Code {
    const target = this.#target(unwrap(left));
    const assign = (value: Code): Code => js`(${target} = ${value})`;
    if (operator === "=") return assign(this.value(right));
    const binary = operator.slice(0, -1);
    const old = this.hold(target, true);
    if (!/^(&&|\|\||\?\?)$/.test(binary)) return assign(js`${old} ${binary} (${this.value(right)})`);
    return this.choose(
      goesOn(binary, old),
      () => assign(this.value(right)),
      () => old,
    );
  }

  /** Evaluates the object and key of an assignment's target, and gives code that can be read and assigned. */
  #target(node: Node): Code {
    const { printer } = this.#context;
    if (node.type !== "MemberExpression") return printer.print(node);
    const kept = (part: Node): Code => {
      if (part.type === "Super") return "super";
      // The target may be printed twice, as for `+=`. A function expression in it would then be evaluated twice.
      if (isFunction(unwrap(part))) return this.hold(this.value(part), true);
      return this.keep(part) ?? js`(${printer.print(part)})`;
    };
    return [kept(node.object), node.computed ? js`[${kept(node.property)}]` : js`.${node.property}`];
  }
}

function operandsOfProperty(property: Node): Node[] {
  if (property.type === "SpreadElement") return [property];
  return property.computed ? [property.key, property.value] : [property.value];
}

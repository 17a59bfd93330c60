import { CALLS_BACK, calleeOf, isText, methodName } from "../analysis/callees.ts";
import { isInert } from "../analysis/inert.ts";
import type { Points } from "../analysis/points.ts";
import { holds, type Node, parametersOf, unwrap } from "../ast.ts";
import { arrayLoopFor } from "./array-loops.ts";
import { at, type Code, js, list } from "./code.ts";
import type { Context } from "./context.ts";

/** Where the steps of a call go: into statements in direct style, and otherwise into a comma expression. */
export interface Sink {
  /** Does what must be done first to evaluate an expression, and gives what is left of it. */
  value(node: Node): Code;
  /** The same for a call's arguments. */
  arguments(nodes: Node[]): Code[];
  /** Evaluates code now, and gives a name for its value. A `lasting` one survives a suspension. */
  hold(code: Code, lasting: boolean): Code;
  /** Makes a call that may suspend, and gives its result. `unwinds` replaces the usual test after a signal. */
  call(code: Code, unwinds?: Code): Code;
  /** Takes one of two ways, and gives its result. */
  choose(test: Code, then: () => Code, otherwise: () => Code): Code;
  /** Whether some code that it gave only reads a variable. */
  isName(code: Code): boolean;
}

/** Member accesses and calls, in the order in which they are made. */
interface Chain {
  readonly links: Node[];
  /** Its value if a `?.` cuts it short. */
  readonly absent: Code;
  /** What to do with the member that it ends in, instead of reading it. */
  readonly lastMember: ((object: Code, key: Code) => Code) | undefined;
}

function isMemberChain(node: Node): boolean {
  return node.type === "ChainExpression" && unwrap(node.expression).type === "MemberExpression";
}

function deletesChain(node: Node): boolean {
  return node.operator === "delete" && isMemberChain(unwrap(node.argument));
}

function yieldsIn(node: Node): boolean {
  return holds(node, "YieldExpression");
}

/** Whether a node is one for `CallLowering`. */
export function needsLowering(node: Node, points: Points): boolean {
  if (points.isCall(node)) return node.type !== "SpreadElement";
  return points.has(node) && (node.type === "ChainExpression" || deletesChain(node));
}

/**
 * Takes calls apart, so that the callee can be named to the machine after the arguments have been evaluated and just
 * before the call, with no code of the user's in between.
 */
export class CallLowering {
  readonly #context: Context;
  readonly #sink: Sink;

  constructor(context: Context, sink: Sink) {
    this.#context = context;
    this.#sink = sink;
  }

  /** Lowers a call, a `new`, a tagged template, an optional chain, or the `delete` of one. */
  lower(node: Node): Code {
    if (node.type === "NewExpression") return this.#construct(node);
    if (!deletesChain(node)) return this.#lower(node, "void 0");
    return this.#lower(unwrap(node.argument), "true", (object, key) => js`(delete ${object}${key})`);
  }

  /** Gives what a spread is to spread, given its operand's value. */
  spread(node: Node, value: Code): Code {
    const { names, points, preamble, development } = this.#context;
    if (!points.isCall(node)) return value;
    const { chain, result } = names;
    const start = development
      ? js`${names.development}.spread(${chain}, ${preamble.site(node.argument)}`
      : js`${names.runtime}.spread(${chain}`;
    return this.#sink.call(yieldsIn(node) ? js`(${result} = ${value}, ${start}, ${result}))` : js`${start}, ${value})`);
  }

  #lower(node: Node, absent: Code, lastMember?: Chain["lastMember"]): Code {
    const isChain = node.type === "ChainExpression";
    const links: Node[] = [];
    let base = unwrap(isChain ? node.expression : node);
    const isLink = (): boolean =>
      isChain
        ? base.type === "MemberExpression" || base.type === "CallExpression"
        : links.length === 0 || (links.length === 1 && base.type === "MemberExpression");
    // In a chain, what comes before the first `?.` is an ordinary expression, but for a method that it calls.
    let optional = isChain ? countOptional(base) : 0;
    while (isLink() && (!isChain || optional > 0 || (base.object && links[0].callee))) {
      if (base.optional) optional--;
      links.unshift(base);
      base = unwrap(base.object ?? base.callee ?? base.tag);
    }
    const chain = { links, absent, lastMember };
    if (base.type === "Super") return this.#follow(chain, 0, "super", undefined);
    if (isMemberChain(base) && links[0].type !== "MemberExpression") {
      // `(a?.b)()` calls a method too.
      const receiver = this.#sink.hold("void 0", true);
      const method = this.#lower(base, "void 0", (object, key) => js`(${receiver} = ${object})${key}`);
      return this.#follow(chain, 0, method, receiver);
    }
    return this.#follow(chain, 0, this.#operand(base), undefined);
  }

  #operand(node: Node): Code {
    const code = this.#sink.value(node);
    return node.type === "Identifier" || typeof code === "string" ? code : js`(${code})`;
  }

  #follow(chain: Chain, index: number, value: Code, receiver: Code | undefined): Code {
    const link = chain.links[index];
    if (!link) return value;
    const sink = this.#sink;
    if (!link.optional) return this.#apply(chain, index, value, receiver);
    const held = sink.hold(value, true);
    const isAbsent = js`${held} === null || ${held} === void 0`;
    return sink.choose(
      isAbsent,
      () => chain.absent,
      () => this.#apply(chain, index, held, receiver),
    );
  }

  #apply(chain: Chain, index: number, value: Code, receiver: Code | undefined): Code {
    const { points } = this.#context;
    const [link, next] = chain.links.slice(index, index + 2);
    if (link.type !== "MemberExpression") {
      return this.#follow(chain, index + 1, this.#call(link, value, receiver), undefined);
    }

    const isMethod = !!next && next.type !== "MemberExpression";
    const lasting = points.has(link.property) || (isMethod && this.#suspendsInArguments(next));
    const isSuper = value === "super";
    const needsName = !isSuper && (isMethod || lasting) && !this.#isFixed(unwrap(link.object), value);
    const object = needsName ? this.#sink.hold(value, lasting) : value;
    const key = link.computed ? js`[${this.#sink.value(link.property)}]` : js`.${link.property}`;
    if (!next && chain.lastMember) return chain.lastMember(object, key);
    return this.#follow(chain, index + 1, [object, key], isMethod ? (isSuper ? "this" : object) : undefined);
  }

  #call(call: Node, value: Code, receiver: Code | undefined): Code {
    const context = this.#context;
    const { names, points, preamble } = context;
    const { chain, runtime } = names;
    const sink = this.#sink;
    const callee = calleeOf(call);
    const lasting = this.#suspendsInArguments(call);
    const position = at((callee.property ?? callee).start);
    const finish = (code: Code): Code => (points.isTailCall(call) ? js`(${code})` : sink.call(code));

    const known = points.passTo(call);
    if (known) {
      const target = this.#canNameTwice(callee, call) ? value : sink.hold(value, lasting);
      const given = sink.arguments(call.arguments);
      return finish(
        js`${position}${target}(${list(parametersOf(known).map((_, i) => given[i] ?? "void 0"))}, ${chain})`,
      );
    }

    const isNamed = this.#canNameTwice(callee, call);
    const found = isNamed ? value : js`${value} ?? ${preamble.missing(callee)}`;
    // After a `yield` in the call, other code may have resumed the generator, on or off the chain. So the forms below
    // that read the chain variable before the arguments are not used for such a call.
    const yields = [receiver ? (callee.property ?? callee) : callee, ...(call.arguments ?? [call.quasi])].some(
      yieldsIn,
    );
    const loop = receiver && !yields && arrayLoopFor(context, call);
    if (receiver && loop) {
      const method = lasting ? sink.hold(found, true) : found;
      return finish(js`${position}${loop}(${list([chain, method, receiver, ...sink.arguments(call.arguments)])})`);
    }

    const invocation = (fn: Code, args: Code[]): Code =>
      receiver ? js`${position}${names.invoke}(${list([fn, receiver, ...args])})` : js`${position}${fn}(${list(args)})`;
    const swapped = receiver && !yields ? this.#withStandIn(call, found) : found;
    const forwards = !!receiver && !yields && swapped === found && /^(call|apply)$/.test(methodName(callee) ?? "");
    if (
      !isNamed &&
      !forwards &&
      !yields &&
      !context.development &&
      call.arguments?.every((node) => this.#isInert(node))
    ) {
      return finish(invocation(js`(${chain}.callee = ${swapped})`, sink.arguments(call.arguments)));
    }

    const fn = isNamed ? value : sink.hold(swapped, lasting);
    const entered = forwards ? js`${runtime}.entered(${fn}, ${receiver})` : fn;
    const site = context.development ? preamble.site(callee) : undefined;
    const announce = js`${chain}.callee = ${site ? js`${names.development}.before(${chain}, ${site}, ${entered})` : entered}`;
    return finish(this.#announcing(call, announce, (args) => invocation(fn, args), site));
  }

  #construct(call: Node): Code {
    const { names, preamble, development } = this.#context;
    const { chain, runtime, result } = names;
    const callee = calleeOf(call);
    const value = this.#operand(callee);
    const Class = this.#canNameTwice(callee, call)
      ? value
      : this.#sink.hold(js`${value} ?? ${preamble.missing(callee)}`, this.#suspendsInArguments(call));
    const site = development ? preamble.site(callee) : undefined;
    const announce = js`${runtime}.construct(${chain}, ${site ? js`${names.development}.before(${chain}, ${site}, ${Class})` : Class})`;
    const code = this.#announcing(call, announce, (args) => js`${at(call.start)}new (${Class})(${list(args)})`, site);
    return this.#sink.call(code, js`${runtime}.constructed(${result})`);
  }

  /** Makes a call, with `announce` just after the last of its arguments that can run the user's code. */
  #announcing(call: Node, announce: Code, invocation: (args: Code[]) => Code, site: Code | undefined): Code {
    const { names, points, printer } = this.#context;
    const { chain, runtime, result } = names;
    const sink = this.#sink;
    const nodes = call.arguments ?? [];
    const args = call.quasi ? [js`...${runtime}.parts${printer.print(call.quasi)}`] : sink.arguments(nodes);
    // Look only from the last argument that may suspend. In direct style, those before it are in temporaries already.
    // In a generator, they are evaluated before it, and so before `announce`.
    const first = nodes.findLastIndex((node) => points.has(node));
    const runsCode = (node: Node, i: number): boolean => i >= first && !sink.isName(args[i]) && !this.#isInert(node);
    const last = call.quasi ? 0 : nodes.findLastIndex(runsCode);
    if (last >= 0) {
      const spread = call.quasi || nodes[last].type === "SpreadElement";
      args[last] = spread
        ? js`...(${result} = [${args[last]}], ${announce}, ${result})`
        : js`(${result} = ${args[last]}, ${announce}, ${result})`;
    }
    const code = last >= 0 ? invocation(args) : js`(${announce}, ${invocation(args)})`;
    return site ? js`${names.development}.after(${chain}, ${site}, ${code})` : code;
  }

  /** A method, or the runtime's stand-in for it, if it has the name of a built-in one that has such. */
  #withStandIn(call: Node, method: Code): Code {
    const { names, preamble, development } = this.#context;
    const { chain, runtime } = names;
    const callee = calleeOf(call);
    const name = methodName(callee) ?? "";
    const object = unwrap(callee.object ?? callee);
    if (name === "bind") return js`${runtime}.swapBind(${method})`;
    if (/^(next|throw)$/.test(name) && object.type !== "ThisExpression") {
      return js`${runtime}.swapResumer(${chain}, ${method})`;
    }
    if (!CALLS_BACK.test(name) || (name.startsWith("replace") && isText(call.arguments?.[1]))) return method;
    // A function's own `call` enters it at once, and so does `apply` with a list that has no getters.
    const mayBeNative = new RegExp(CALLS_BACK.source.slice(1), "i").test(methodName(object) ?? object.name ?? "");
    const given = call.arguments?.[1];
    const entersAtOnce = name === "call" || (name === "apply" && (given?.name === "arguments" || !!given?.elements));
    if (entersAtOnce && !mayBeNative && object.name !== "Reflect") return method;
    return development
      ? js`${names.development}.swap(${chain}, ${preamble.site(callee)}, ${method})`
      : js`${runtime}.swap(${chain}, ${method})`;
  }

  #suspendsInArguments(call: Node): boolean {
    return (call.arguments ?? [call.quasi]).some((node) => this.#context.points.has(node));
  }

  /** Whether a callee can be read once for the machine and once for the call, with the same result. */
  #canNameTwice(callee: Node, call: Node): boolean {
    const { scopes } = this.#context;
    const binding = callee.type === "Identifier" ? scopes.bindingOf(callee) : undefined;
    if (!binding) return false;
    if (!scopes.isConstant(binding)) return !!call.arguments?.every((node) => this.#isInert(node));
    return !this.#suspendsInArguments(call) || binding.kind === "function" || binding.kind === "param";
  }

  /** Whether an object needs no name of its own: it has one that nothing can change. */
  #isFixed(node: Node, code: Code): boolean {
    const { scopes } = this.#context;
    if (typeof code === "string") return true;
    return node.type === "ThisExpression" || (node.type === "Identifier" && scopes.isConstant(scopes.bindingOf(node)));
  }

  #isInert(argument: Node): boolean {
    const { scopes } = this.#context;
    if (argument.type !== "SpreadElement") return isInert(argument, (name) => !!scopes.bindingOf(name));
    return this.#context.callees.isRestParameter(argument.argument);
  }
}

/** In development, times a step of an iterator, as a call of `operand`. */
export function traced({ development, names, preamble }: Context, operand: Node, code: Code): Code {
  if (!development) return code;
  const site = preamble.site(operand);
  return js`${names.development}.after(${names.chain}, ${site}, (${names.development}.before(${names.chain}, ${site}), ${code}))`;
}

function countOptional(link: Node): number {
  let count = 0;
  for (let node = link; node.type === "MemberExpression" || node.type === "CallExpression"; ) {
    if (node.optional) count++;
    node = unwrap(node.object ?? node.callee);
  }
  return count;
}

import {
  childrenOf,
  isArrow,
  isClass,
  isFunction,
  isLoop,
  isTypeWrapper,
  type Node,
  parametersOf,
  pauses,
  statementsOf,
  walkOwn,
} from "../ast.ts";
import { arrayCallbackOf, type Callees, calleeOf, isCall, methodName } from "./callees.ts";
import { isConstructor, superStatementOf } from "./constructors.ts";
import type { Mark } from "./marks.ts";
import type { Scopes } from "./scopes.ts";

/** Functions are followed through this many levels of calls to find that they cannot suspend. */
const MAX_CALL_DEPTH = 8;

/** Whether a function returns what a call gives, with nothing of its own left to do, even if the call throws. */
function isLastAct(node: Node, fn: Node): boolean {
  const { parent } = node;
  if (parent === fn) return isArrow(fn);
  if (parent.type === "ConditionalExpression") return parent.test !== node && isLastAct(parent, fn);
  if (parent.type === "LogicalExpression") return parent.right === node && isLastAct(parent, fn);
  if (parent.type === "SequenceExpression") return parent.expressions.at(-1) === node && isLastAct(parent, fn);
  if (parent.type !== "ReturnStatement") return isTypeWrapper(parent) && isLastAct(parent, fn);
  for (let inner = parent; inner.parent !== fn; inner = inner.parent) {
    const { type, finalizer, handler } = inner.parent;
    if (type === "ForOfStatement" || (type === "TryStatement" && (finalizer || handler !== inner))) return false;
  }
  return true;
}

/** Decides which functions are compiled, and where they can suspend: in every loop, and at every call that may. */
export class Points {
  readonly #scopes: Scopes;
  readonly #callees: Callees;
  readonly #candidates: Map<Node, Mark>;
  readonly #development: boolean;
  /** Whether each function that has been looked at can suspend, or pass on a suspension. */
  readonly #suspends = new Map<Node, boolean>();
  /** The calls on the chain, and the spreads, which may call an iterator. */
  readonly #calls = new Set<Node>();
  readonly #tailCalls = new Set<Node>();
  readonly #aroundCalls = new Set<Node>();
  readonly #aroundLoops = new Set<Node>();
  /** The functions to which some call passes its chain as an extra argument. See `passTo`. */
  readonly #passed = new Set<Node>();
  /** The functions that were too deep in a chain of calls to be looked at, and were taken to suspend. */
  readonly #assumed = new Set<Node>();
  #depth = 0;

  /** @param candidates The marked functions that need not run atomically. */
  constructor(scopes: Scopes, callees: Callees, candidates: Map<Node, Mark>, development: boolean) {
    this.#scopes = scopes;
    this.#callees = callees;
    this.#candidates = candidates;
    this.#development = development;
  }

  /**
   * Whether a function is compiled. One with nowhere to suspend is left as it is, unless it has a mark of its own, the
   * build is for development, or it is a top-level function that makes a native call and so could be a job that blocks.
   * Then it only tells the machine that it is marked, so that an overrun is not blamed on a missing mark.
   */
  isCompiled(fn: Node): boolean {
    if (this.#canSuspend(fn)) return true;
    const mark = this.#candidates.get(fn);
    if (!mark || fn.generator || isConstructor(fn)) return false;
    if (mark === "own" || this.#development) return true;
    let mayBlock = false;
    if (!fn.parent.key && this.#scopes.functions.get(fn)?.parent === this.#scopes.program) {
      walkOwn(fn.body, (node) => {
        mayBlock ||= node.type === "CallExpression" && !this.#callees.isTrivial(node) && this.#callees.isNative(node);
      });
    }
    return mayBlock;
  }

  /** Whether a node is a call on the chain, or a spread that may make one. */
  isCall(node: Node): boolean {
    return this.#calls.has(node);
  }

  /**
   * Whether such a call is its function's last act. If the callee suspends, the function just returns, with no frame.
   */
  isTailCall(node: Node): boolean {
    return this.#tailCalls.has(node);
  }

  suspendsAt(node: Node): boolean {
    return this.#calls.has(node) && !this.#tailCalls.has(node);
  }

  /** Whether a node is or holds a call that its function suspends at. */
  hasCall(node: Node | null): boolean {
    return !!node && this.#aroundCalls.has(node);
  }

  /** Whether a node is or holds a loop that its function suspends in. */
  hasLoop(node: Node | null): boolean {
    return !!node && this.#aroundLoops.has(node);
  }

  /** Whether a node is or holds any preemption point, in its own function. */
  has(node: Node | null): boolean {
    return this.hasCall(node) || this.hasLoop(node);
  }

  /**
   * The function that a call is sure to reach, if the call can show that it is on the chain with a pass: an extra
   * argument, which is cheaper than telling the machine. The function must have no way to see it.
   */
  passTo(call: Node): Node | undefined {
    const isPlain =
      call.type === "CallExpression" && !call.optional && call.arguments.every(({ type }) => type !== "SpreadElement");
    const fn = isPlain ? this.#callees.known(call) : undefined;
    return fn && call.arguments.length <= parametersOf(fn).length && this.#canTakePass(fn) ? fn : undefined;
  }

  /** The same for the callback of an array method that has a loop of its own. */
  passToCallback(call: Node): Node | undefined {
    const callback = methodName(calleeOf(call)) === "sort" ? undefined : arrayCallbackOf(call);
    const fn = callback && this.#callees.functionOf(callback);
    return fn && this.#canTakePass(fn) ? fn : undefined;
  }

  #canTakePass(fn: Node): boolean {
    const unit = this.#scopes.functions.get(fn);
    if (this.#development || !unit || unit.lexical.arguments.length > 0 || fn.generator || !this.#canSuspend(fn))
      return false;
    const isStrict =
      fn.body.type === "BlockStatement" && statementsOf(fn.body).some(({ directive }) => directive === "use strict");
    const hasRoom = fn.params.every((node) => node.type !== "RestElement" && !this.#scopes.bindingOf(node)?.redeclared);
    return parametersOf(fn).length > 0 && hasRoom && !isStrict;
  }

  takesPass(fn: Node): boolean {
    return this.#passed.has(fn);
  }

  #canSuspend(fn: Node): boolean {
    const known = this.#suspends.get(fn);
    if (known !== undefined || !this.#candidates.has(fn)) return !!known;
    if (this.#depth >= MAX_CALL_DEPTH) {
      // The caller is compiled to expect a compiled callee, and may pass it an extra argument. So remember the guess,
      // and give the same answer when the function is analysed later.
      this.#assumed.add(fn);
      return true;
    }
    // So that a recursive call counts as one that may suspend.
    this.#suspends.set(fn, true);
    this.#depth++;
    const from = superStatementOf(fn)?.end ?? 0;
    const hasTailCalls = !fn.async && !fn.generator && !isConstructor(fn) && !this.#development && !usesUsing(fn);
    const calls = this.#find(fn.body, from, hasTailCalls ? fn : undefined);
    this.#depth--;
    const suspends =
      calls || this.has(fn.body) || (fn.async && !fn.generator && pauses(fn.body)) || this.#assumed.has(fn);
    this.#suspends.set(fn, suspends);
    return suspends;
  }

  /** Notes the points at and after the offset `from`. Returns whether there are any calls on the chain. */
  #find(node: Node, from: number, tailOf: Node | undefined): boolean {
    // A class's `extends` clause and computed keys, and an enum's members, run atomically like other initialisers.
    if (isFunction(node) || isClass(node) || node.type === "TSEnumDeclaration" || node.end <= from) return false;
    let calls = false;
    for (const child of childrenOf(node)) {
      if (this.#find(child, from, tailOf)) calls = true;
      if (this.#aroundCalls.has(child)) this.#aroundCalls.add(node);
      if (this.#aroundLoops.has(child)) this.#aroundLoops.add(node);
    }
    if (isLoop(node)) this.#aroundLoops.add(node);
    if (node.delegate) this.#aroundCalls.add(node);
    if (!this.#maySuspend(node)) return calls;
    const fn = isCall(node) && (this.passTo(node) ?? this.passToCallback(node));
    if (fn) this.#passed.add(fn);
    this.#calls.add(node);
    if (tailOf && node.type === "CallExpression" && isLastAct(node, tailOf)) this.#tailCalls.add(node);
    else this.#aroundCalls.add(node);
    return true;
  }

  #maySuspend(node: Node): boolean {
    const callees = this.#callees;
    if (node.type === "SpreadElement")
      return node.parent.type !== "ObjectExpression" && !callees.isBuiltInIterable(node.argument);
    if (!isCall(node) || callees.isSpecial(node)) return false;
    const callee = calleeOf(node);
    // In `f(g())`, the language reads `f` before it calls `g`. If `g` suspends, other code may change `f` meanwhile. So
    // such a call is taken apart, to read `f` first, even if it cannot suspend itself.
    const mustReadCallee = (node.arguments ?? []).some((argument) => this.has(argument)) && !this.#isGlobal(callee);
    if (callees.isTrivial(node)) return mustReadCallee;
    if (this.#development) return true;
    const known = callees.known(node);
    if (known === undefined) return mustReadCallee || !callees.isNative(node);
    return !!known && !known.generator && this.#canSuspend(known);
  }

  /** Whether a callee is a global, or a method of one. */
  #isGlobal(callee: Node): boolean {
    const root = callee.type === "MemberExpression" && !callee.computed ? callee.object : callee;
    return root.type === "Identifier" && /^[A-Z]/.test(root.name) && !this.#scopes.bindingOf(root);
  }
}

export function usesUsing(fn: Node): boolean {
  let found = false;
  walkOwn(fn.body, ({ type, kind }) => {
    found ||= type === "VariableDeclaration" && kind.endsWith("using");
    return !found;
  });
  return found;
}

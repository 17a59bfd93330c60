import { isLoop, type Node, walkOwn } from "../ast.ts";
import { arrayCallbackOf, type Callees, isCall } from "./callees.ts";
import type { Points } from "./points.ts";

/** What a preemption point takes from the budget. The dearer, the sooner the scheduler looks at the clock. */
export const COST = { entry: 4, light: 1, iterating: 2, quickCalls: 4, unknownWork: 32 } as const;

/** Functions are followed through this many levels of calls. */
const MAX_CALL_DEPTH = 8;

/**
 * The worst that a call may do: take little time, take any time with no preemption point, or recurse. In rising order.
 */
const QUICK = 0;
const SLOW = 1;
const RECURSIVE = 2;

/**
 * Decides how often the budget is counted. A wrong guess here makes a job's slices less exact, or slower, but never
 * changes a result. So it may go by the names of methods.
 */
export class Costs {
  readonly #callees: Callees;
  readonly #points: Points;
  readonly #reach = new Map<Node, number>();
  #depth = 0;

  constructor(callees: Callees, points: Points) {
    this.#callees = callees;
    this.#points = points;
  }

  /** What one round of a loop takes from the budget. Inner loops pay for themselves. */
  ofRound(loop: Node): number {
    let cost: number = loop.right ? COST.iterating : COST.light;
    for (const part of [loop.test, loop.update, loop.body]) {
      if (!part) continue;
      walkOwn(part, (node) => {
        if (isCall(node) && !this.#callees.isTrivial(node)) {
          cost = Math.max(cost, this.#reachOf(node) === QUICK ? COST.quickCalls : COST.unknownWork);
        }
        return !isLoop(node) && node.type !== "ThrowStatement";
      });
    }
    return cost;
  }

  /**
   * Whether a function needs a preemption point at its start. It does if a call outside its loops may recurse, since
   * that recursion could run long without counting the budget. Others go without: the engine can more easily inline a
   * function that has no such point, and then need not allocate the objects that pass between it and its caller.
   */
  countsOnEntry(fn: Node): boolean {
    let counts = false;
    walkOwn(fn.body, (node) => {
      counts ||= isCall(node) && this.#points.suspendsAt(node) && this.#reachOf(node) === RECURSIVE;
      if (!isLoop(node)) return !counts;
      counts ||= this.#points.has(node.init ?? node.right ?? null);
      return false;
    });
    return counts;
  }

  /** Whether a function only computes, with no loop and no call that could take long. */
  isPlain(fn: Node): boolean {
    let isPlain = !this.#points.isCompiled(fn);
    walkOwn(fn.body, (node) => {
      if (isLoop(node) || (isCall(node) && !this.#callees.isTrivial(node))) isPlain = false;
      return isPlain;
    });
    return isPlain;
  }

  #reachOf(call: Node): number {
    const callees = this.#callees;
    // An array method's own loop counts its items.
    const callback = arrayCallbackOf(call);
    const known = callback && callees.functionOf(callback);
    const targets = callees.likely(call) ?? (known && [known]);
    if (!targets) return RECURSIVE;
    if (targets.length > 0) return targets.reduce((most, fn) => Math.max(most, this.#reachInside(fn)), QUICK);
    return callees.isTrivial(call) || callees.isQuick(call) || callees.known(call) === null ? QUICK : SLOW;
  }

  #reachInside(fn: Node): number {
    let reach = this.#reach.get(fn);
    if (reach !== undefined || this.#depth >= MAX_CALL_DEPTH) return reach ?? RECURSIVE;
    this.#reach.set(fn, RECURSIVE);
    this.#depth++;
    reach = QUICK;
    walkOwn(fn.body, (node) => {
      if (isLoop(node) && !this.#points.isCompiled(fn)) reach = Math.max(reach as number, SLOW);
      if (isCall(node) && !this.#callees.isSpecial(node)) reach = Math.max(reach as number, this.#reachOf(node));
      return node.type !== "ThrowStatement";
    });
    this.#depth--;
    this.#reach.set(fn, reach);
    return reach;
  }
}

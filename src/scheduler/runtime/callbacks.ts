import { type Frame, type Mode, machine } from "../machine.ts";
import { type Chain, settle } from "./state.ts";

/** What a call of a callback takes from the budget. */
const CALLBACK_COST = 16;
const STRIDE_COST = 512;

/** Whether a callback has suspended, given its result, or the slice is over. */
export function interrupts(chain: Chain, result: unknown): boolean {
  if (chain.signal && chain.unwinds(result)) return true;
  chain.budget -= CALLBACK_COST;
  return chain.budget <= 0 && chain.tick();
}

/** Counts a few hundred calls of a callback that only computes. Returns whether the slice is over. */
export function spends(chain: Chain): boolean {
  chain.budget -= STRIDE_COST;
  return chain.budget <= 0 && chain.tick();
}

/**
 * A stand-in for a native function that calls back, as it runs. After each callback it asks `interrupts`, and if so
 * returns by `suspend`. It is later resumed with that callback's result.
 */
export abstract class CallbackLoop implements Frame {
  /**
   * Set if the callback had returned, and the loop suspended because the slice was over. It holds that callback's
   * result, in a list since the result may be undefined.
   */
  declare kept: [unknown] | undefined;

  /** Goes on, given the result of the last callback. */
  protected abstract proceed(result: unknown): unknown;

  suspend(result: unknown): undefined {
    this.kept = machine.unwound.length > 0 ? undefined : [result];
    machine.unwound.push(this);
    return undefined;
  }

  resume(mode: Mode, value: unknown): unknown {
    const result = settle(mode, value);
    return this.proceed(this.kept ? this.kept[0] : result);
  }
}

import { type Context, captureContext, rootContext } from "../core/context.ts";
import type { Wire } from "./wire.ts";

/** The contexts in which one function has been sent. */
export interface Senders {
  /** The context in which the function was sent, if it was sent only once. Otherwise undefined. */
  only: Context | undefined;
  /** By call id, the context of each unanswered call that had the function in its arguments. */
  readonly calls: Map<number, Context>;
}

/**
 * Finds the `AsyncLocalStorage` context that a callback is to run in: the one in which its function was sent.
 *
 * Several requests may send the same function, each in its own context, and the peer gets one callback for all. So the
 * peer says which call's handler is using the callback, and that call's context is chosen. If the peer cannot say, and
 * only one of those calls is unanswered, that one's is. Otherwise the callback runs in the root context.
 */
export class CallbackContexts {
  /** By id, the functions that each unanswered call has carried. */
  readonly carried: Map<number, Senders[]> = new Map();

  /**
   * Notes that the frame being written carries a function. `earlier` is that function's record, if it has one. Returns
   * the record, or undefined on a platform without contexts.
   */
  sent(earlier: Senders | undefined, { callId: id, undo }: Wire): Senders | undefined {
    const context = captureContext();
    if (!context) return undefined;
    const senders = earlier ?? { only: context, calls: new Map() };
    if (earlier) earlier.only = undefined;
    if (id > 0) {
      senders.calls.set(id, context);
      undo.push(() => this.ended(id));
      const list = this.carried.get(id);
      if (list) list.push(senders);
      else this.carried.set(id, [senders]);
    }
    return senders;
  }

  /** A call has been answered, or was not sent after all. */
  ended(id: number): void {
    for (const { calls } of this.carried.get(id) ?? []) calls.delete(id);
    this.carried.delete(id);
  }

  /** `id` is that of the call whose handler is calling the function, or 0 if the peer does not know. */
  find(senders: Senders | undefined, id: number): Context | undefined {
    const sole = id === 0 && senders?.calls.size === 1 ? senders.calls.values().next().value : undefined;
    return senders?.only ?? senders?.calls.get(id) ?? sole ?? rootContext;
  }
}

import { type Context, captureContext, rootContext } from "../core/context.ts";
import type { Wire } from "./wire.ts";

/** The contexts in which one function has been sent. */
export interface Senders {
  /** That of its only sending. Undefined once it has been sent again. */
  only: Context | undefined;
  /** By id, those of the unanswered calls that carried it. */
  readonly calls: Map<number, Context>;
}

/**
 * Finds the `AsyncLocalStorage` context that a callback is to run in: the one in which it was sent. Several requests
 * may send the same function, and the peer gets one callback for all. Then it is the context of the call whose handler
 * is calling, or of the only call that is still under way, and failing that, the context of no request.
 */
export class CallbackContexts {
  /** By id, the functions that each unanswered call has carried. */
  readonly carried: Map<number, Senders[]> = new Map();

  /** Notes a sending in the frame being written. Returns the record for the function, if there are contexts. */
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

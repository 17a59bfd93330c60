import { badOption } from "../core/options.ts";
import { STUB_PREFIX } from "../protocol.ts";
import { type Callable, originOf } from "./remote-state.ts";
import { createStubs } from "./stubs.ts";
import type { Calls, StubOf } from "./types.ts";

/**
 * Gives a stub the ways of calling that a link has: with job options, one way, and blocking.
 *
 * @example
 * import { callsTo, type Stub } from "stretto";
 * declare const statement: Stub<{ all(): unknown[] }>;
 * await callsTo(statement).with({ timeout: 100 }).all();
 */
export function callsTo<T>(stub: StubOf<T>): Calls<T> {
  const origin = originOf(stub);
  if (!origin) throw badOption("callsTo() takes a stub: what a remote object has arrived as.");
  const { link } = origin;
  // This closure refers to `stub`, and not only to its handle. Otherwise an app that keeps just one of these methods
  // would let the stub be collected, which releases the remote object.
  const send = (methods: object, name: string, args: unknown[]): unknown =>
    (methods as Record<string, Callable>)[STUB_PREFIX + name](...args, originOf(stub)?.getHandle());
  const throwing = <Methods>(methods: object): Methods => createStubs((name, args) => send(methods, name, args));
  return {
    call: stub as never,
    with(options) {
      const methods = link.with(options);
      return createStubs(async (name, args) => send(methods, name, args));
    },
    notify: throwing(link.notify),
    sync: throwing(link.sync),
    syncWith: (options) => throwing(link.syncWith(options)),
  };
}

// `wrap` and `expose`, which share one party for each endpoint.
import type { Party } from "./connection.ts";
import { createParty, defaultEndpoint, identityOf } from "./endpoints.ts";
import { createProxy, type Reference } from "./proxy.ts";
import { ofThread } from "./thread.ts";
import type { Endpoint, Remote, Unchecked } from "./types.ts";

/** What is known of an endpoint. */
interface Use {
  readonly party: Party;
  /** How many results of `wrap` have been neither released nor garbage collected. */
  proxies: number;
}

const uses = ofThread("uses.1", new WeakMap<object, Use>());
const collector = new FinalizationRegistry((use: Use) => dropProxy(use, true));

function useOf(endpoint: Endpoint): Use {
  const identity = identityOf(endpoint);
  const use = uses.get(identity) ?? { party: createParty(endpoint), proxies: 0 };
  uses.set(identity, use);
  return use;
}

function dropProxy(use: Use, isCollected: boolean): Promise<void> | undefined {
  return --use.proxies === 0 ? use.party.release(isCollected) : undefined;
}

/**
 * Gives a proxy of what the other end exposes. Its calls reject if that end fails or dies. `target` is what `typeof`,
 * `in` and `instanceof` see of the proxy.
 *
 * @example
 * import { wrap } from "stretto/comlink";
 * const calculator = wrap<Calculator>(new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
 * await calculator.add(1, 2);
 */
export function wrap<Type>(endpoint: Endpoint, target?: Unchecked): Remote<Type> {
  const use = useOf(endpoint);
  const { party } = use;
  const reference: Reference = {
    run: party.run.bind(party),
    release() {
      collector.unregister(reference);
      return dropProxy(use, false);
    },
    isOptional: false,
    isReleased: false,
  };
  use.proxies++;
  party.wrap();
  collector.register(reference, use, reference);
  return createProxy(reference, target) as Remote<Type>;
}

/**
 * Offers an object, a function or a class to the other end, which by default is this worker's creator. Between windows,
 * calls from an origin that matches none of `allowedOrigins` are refused.
 *
 * @example
 * import { expose } from "stretto/comlink";
 * expose({ add: (a: number, b: number) => a + b });
 */
export function expose(
  object: Unchecked,
  endpoint: Endpoint = defaultEndpoint(),
  allowedOrigins: Array<string | RegExp> = ["*"],
): void {
  // A script that is written for both kinds of worker also calls `expose(object)` in a shared worker. The global scope
  // has no `postMessage` there, since pages connect by ports, so the call does nothing.
  if ((endpoint as object) === globalThis && "WorkerGlobalScope" in globalThis && !endpoint.postMessage) return;
  useOf(endpoint).party.expose({ object, allowedOrigins });
}

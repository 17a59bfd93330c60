import { unsupported } from "../core/errors.ts";
import { check, checkOptions, ofType } from "../core/options.ts";
import { inSharedWorker } from "../core/platform.ts";
import { open, present } from "./link.ts";
import { type LinkOptions, linkRules } from "./options.ts";
import type { Link, UnknownApi } from "./types.ts";

/** The options of `serve`. Link options apply to each page's link. */
export interface ServeOptions<PageApi = UnknownApi> extends Omit<LinkOptions, "expose"> {
  /** Gets each page's link, whose methods are that page's, before any of its calls. */
  readonly onConnect?: ((link: Link<PageApi>) => unknown) | undefined;
}

/** The pages that connect. They wait here until there is a function to take them. */
interface Arrivals {
  readonly waiting: MessagePort[];
  takePort?(port: MessagePort): void;
}

function collectArrivals(): Arrivals {
  const arrivals: Arrivals = { waiting: [] };
  if (inSharedWorker()) {
    addEventListener("connect", (event) => {
      const [port] = (event as MessageEvent).ports;
      if (arrivals.takePort) arrivals.takePort(port);
      else arrivals.waiting.push(port);
    });
  }
  return arrivals;
}

/**
 * Listening starts when this module loads. A worker may await something before it calls `serve`, and the `connect`
 * event of a page that comes meanwhile would be lost.
 */
const pages: Arrivals = /* @__PURE__ */ collectArrivals();

/**
 * Offers a shared worker's functions to each page that calls `connect` on it, also those that have done so already.
 *
 * @example
 * import { serve } from "stretto";
 * let visits = 0;
 * serve({ visits: () => visits }, { onConnect: () => visits++ });
 */
export function serve<PageApi = UnknownApi>(api: object, options: ServeOptions<PageApi> = {}): void {
  check("The API to serve", api, ofType("object"));
  checkOptions(options, { ...linkRules(), onConnect: ofType("function") });
  if (!inSharedWorker()) throw unsupported("serve() works only in a shared worker. In another worker, use expose().");
  if (pages.takePort) throw unsupported("serve() has been called already. Put all methods in one API.");
  if (options.transport === "shared") throw unsupported("A shared worker shares no memory with a page. Use messages.");
  const { onConnect, ...linkOptions } = options;
  pages.takePort = (port) => {
    const session = open(port, { ...linkOptions, expose: api, transport: "message" });
    // A page may close before its greeting. The start time-out then ends its link.
    session.startup.expectPeer();
    const link = present<PageApi>(session);
    onConnect?.(link);
  };
  // Each waiting page gets a microtask of its own. If `onConnect` throws for one, the error is reported as uncaught,
  // and the others still get their links.
  for (const port of pages.waiting.splice(0)) queueMicrotask(() => pages.takePort?.(port));
}

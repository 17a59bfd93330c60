import { connect, type Link } from "../index.ts";
import { Connection } from "./connection.ts";
import type { Peer } from "./protocol.ts";

/** Sends one of a link's messages. */
export type Post = (message: object, transfer?: Transferable[]) => void;

/** What a route needs of its bus. */
export interface RouteHooks {
  /** Whether the bus sees the other end go. If not, the link watches it by a Web Lock. */
  readonly watchesPeer: boolean;
  onIdle(link: Link<Peer>): void;
  onRelease?(): void;
}

/**
 * Gives one link an endpoint of its own on top of a shared one. It holds the link's messages back until `bind` says
 * where they go.
 */
export class Route {
  readonly connection: Connection;
  /** The first of these is the link's greeting. */
  readonly held: Array<Parameters<Post>> = [];
  readonly #events = new EventTarget();
  #post: Post | undefined;

  constructor({ watchesPeer, ...hooks }: RouteHooks) {
    const endpoint = Object.assign(this.#events, {
      carriesFrames: true,
      watchesPeer,
      start() {},
      postMessage: (...posted: Parameters<Post>) => (this.#post ? this.#post(...posted) : this.held.push(posted)),
    });
    const open = (options: object): Link<Peer> => connect(endpoint, { ...options, transport: "message" });
    this.connection = new Connection({ ...hooks, open });
  }

  /** The other end is found. */
  bind(origin: string, post: Post): void {
    this.connection.origin = origin;
    this.#post = (message, transfer) => {
      try {
        post(message, transfer);
      } catch (error) {
        if (this.connection.link.transport) throw error;
        // The link has no transport yet, so this is a message that was queued before the other end was found. The link
        // counts it as sent, and the other end would wait for it for ever. So the link is ended.
        this.end();
      }
    };
    for (const posted of this.held.splice(0)) this.#post(...posted);
  }

  /** Passes a message on to the link, unless it is from another origin than the other end's. */
  deliver(data: unknown, origin: string): void {
    if (origin === this.connection.origin) this.#events.dispatchEvent(new MessageEvent("message", { data }));
  }

  /** Ends the link, as the other end is gone. */
  end(): void {
    this.#events.dispatchEvent(new Event("close"));
  }
}

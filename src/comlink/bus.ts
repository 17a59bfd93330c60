import { StrettoError } from "../index.ts";
import type { Connection, Exposure, Party } from "./connection.ts";
import { type Header, type Path, TAG } from "./protocol.ts";
import { Route, type RouteHooks } from "./route.ts";
import type { Endpoint } from "./types.ts";

/** The key of a link's own messages. */
const LINK_MARK = "@stretto";

/** How often to look whether the other window has been closed, or its frame removed (ms). */
const POLL_INTERVAL = 200;

/**
 * A random number that tells this page from the next one in the same window. Every copy of the package in the page
 * gives the same. `performance.timeOrigin` would not do, since it drifts in WebKit.
 */
function pageNumber(): number {
  const page = globalThis as unknown as Record<symbol, number>;
  page[Symbol.for("stretto.comlink.page")] ??= Math.random();
  return page[Symbol.for("stretto.comlink.page")];
}

/** The link on which a party's proxies call. */
interface Client {
  readonly id: number;
  readonly route: Route;
  /**
   * Set once a proxy has used it, from when it seeks a server. Until then it exists only in case the other end links
   * directly: see `isDirect`.
   */
  needsServer?: boolean;
  /** The offer that it has accepted. */
  offer?: Header;
  /**
   * Set if the other end has a real worker or port, where this end has an adapter. That link serves both directions.
   */
  isDirect?: boolean;
}

/**
 * A party on an endpoint that is no worker or port, such as a window or a `BroadcastChannel`, which any number of other
 * parties may share. As a client it has one link, to a party that has called `expose`. As a server it has a link from
 * each party that has called `wrap`. `Header` tells how they find each other.
 */
export class Bus implements Party {
  readonly #endpoint: Endpoint;
  /** The window that the endpoint posts to, if it is one. No other is heard then. */
  readonly #window: Window | undefined;
  readonly #server = Math.random();
  /** By the client's number: the links that this party has made as a client, and those that it has as the server. */
  readonly #outgoing = new Map<number | undefined, Route>();
  readonly #incoming = new Map<number | undefined, Route>();
  #client: Client | undefined;
  #exposure: Exposure | undefined;
  /** Why no call can work. */
  #refusal: StrettoError | undefined;
  #stopListening: (() => void) | undefined;

  constructor(endpoint: Endpoint, window: Window | undefined) {
    this.#endpoint = endpoint;
    this.#window = window;
  }

  expose(exposure: Exposure): void {
    this.#exposure = exposure;
    this.#listen();
    for (const { connection } of this.#incoming.values()) connection.expose(exposure);
    // The other end may have a real worker or port. It then reads no headers, and only waits for a link's greeting. A
    // client sends that greeting, so even a party that only exposes needs one.
    const client = this.#window ? undefined : this.#getClient();
    if (client?.isDirect) client.route.connection.expose(exposure);
    else this.#post({ kind: "announce" });
  }

  wrap(): void {
    this.#getWrapped();
  }

  run(operation: number, path: Path, args: unknown[]): Promise<unknown> {
    return this.#refusal ? Promise.reject(this.#refusal) : this.#getWrapped().run(operation, path, args);
  }

  async release(isCollected: boolean): Promise<void> {
    const client = this.#client;
    if (!client?.route.connection.isWrapped) return;
    const released = client.route.connection.release(isCollected);
    // A client that has found no server yet is kept: it holds calls, which can be sent only if it goes on seeking.
    if (client.offer) this.#client = undefined;
    await released;
  }

  /**
   * The connection on which proxies call. If the last one has ended, as when the other window reloads, this makes a new
   * one, so that existing proxies reach the new page.
   */
  #getWrapped(): Connection {
    const client = this.#getClient();
    const { connection } = client.route;
    if (!connection.isWrapped) {
      client.needsServer = true;
      connection.wrap();
      this.#seek();
    }
    return connection;
  }

  #getClient(): Client {
    if (this.#client) return this.#client;
    const id = Math.random();
    const route = this.#addRoute(this.#outgoing, id, {
      // A direct link stays open: this thread may be a worker, and its creator would terminate it when the link closes.
      onIdle: (link) => client.isDirect || link.close(),
    });
    const client: Client = { id, route };
    this.#client = client;
    if (!this.#window) this.#post({ kind: "direct" }, route.held[0][0]);
    return client;
  }

  #addRoute(
    routes: Map<number | undefined, Route>,
    id: number | undefined,
    hooks: Omit<RouteHooks, "watchesPeer">,
  ): Route {
    const route = new Route({ ...hooks, watchesPeer: !!this.#window });
    routes.set(id, route);
    this.#listen();
    route.connection.link.closed.then(() => {
      routes.delete(id);
      if (this.#client?.route === route && !this.#client.isDirect) this.#client = undefined;
      if (!this.#exposure && this.#outgoing.size + this.#incoming.size === 0) this.#stopListening?.();
    });
    return route;
  }

  #listen(): void {
    if (this.#stopListening) return;
    const endpoint = this.#endpoint;
    const window = this.#window;
    const receive = (event: Event): void => {
      const { data, origin, source } = event as MessageEvent;
      // What a page posts as it unloads comes with no source.
      if (window && source && source !== window) return;
      // An adapter may deliver at once, while a link of this thread is in the middle of sending.
      if (data?.[TAG] || data?.[LINK_MARK] !== undefined) queueMicrotask(() => this.#receive(data, origin ?? ""));
    };
    const leave = ({ persisted }: PageTransitionEvent): void => {
      if (!persisted && this.#exposure) this.#post({ kind: "leave", server: this.#server });
    };
    // The last messages of a closed window may still be on their way, so the links end one interval later.
    const poll =
      window && setInterval(() => window.closed && setTimeout(() => this.#end(), POLL_INTERVAL), POLL_INTERVAL);
    this.#stopListening = () => {
      this.#stopListening = undefined;
      clearInterval(poll);
      endpoint.removeEventListener?.("message", receive);
      globalThis.removeEventListener?.("pagehide", leave);
    };
    globalThis.addEventListener?.("pagehide", leave);
    endpoint.addEventListener("message", receive);
    endpoint.start?.();
  }

  /** Nobody can be reached any more. */
  #end(): void {
    this.#exposure = undefined;
    for (const route of [...this.#outgoing.values(), ...this.#incoming.values()]) route.end();
    this.#stopListening?.();
  }

  #post(header: Header, message?: object, transfer: Transferable[] = []): void {
    try {
      this.#endpoint.postMessage({ ...message, [TAG]: header }, transfer);
    } catch (error) {
      if (this.#canPost()) throw error;
      // The app has closed the endpoint. A link also posts from timers, where nobody could catch this.
      queueMicrotask(() => this.#end());
    }
  }

  /** Tells a closed endpoint from a message that cannot be sent. The errors for those differ with the platform. */
  #canPost(): boolean {
    try {
      this.#endpoint.postMessage({ [TAG]: { kind: "nothing" } satisfies Header }, []);
      return true;
    } catch {
      return false;
    }
  }

  #seek(): void {
    const client = this.#client;
    if (client?.needsServer && !client.isDirect)
      this.#post({ kind: "seek", client: client.id, probe: new Uint8Array(0) });
  }

  #receive(data: { [TAG]?: Header }, origin: string): void {
    const header = data[TAG];
    if (!header) {
      this.#receiveDirect(data, origin);
      return;
    }
    const { kind, client, server, probe } = header;
    const isForThisServer = server === this.#server;
    const own = this.#client;
    if (kind === "toClient") this.#outgoing.get(client)?.deliver(data, origin);
    else if (kind === "toServer" && isForThisServer) this.#incoming.get(client)?.deliver(data, origin);
    else if (kind === "seek" && this.#exposure)
      this.#post({ kind: "offer", client, server: this.#server, page: pageNumber(), probe });
    else if (kind === "offer" && own && own.id === client) this.#takeOffer(own, header, origin);
    else if (kind === "accept" && isForThisServer) this.#serve(client, origin);
    else if (kind === "announce") this.#seek();
    else if (kind === "leave" && own?.offer && own.offer.server === server) this.#giveUp(own);
  }

  /** The server's page is unloading. New calls are for the next page, while this one's last messages may yet arrive. */
  #giveUp({ route }: Client): void {
    this.#client = undefined;
    setTimeout(() => route.end(), POLL_INTERVAL);
  }

  #receiveDirect(data: object, origin: string): void {
    const client = this.#client;
    if (!client || client.offer || this.#window) return;
    const { route } = client;
    if (!client.isDirect) {
      client.isDirect = true;
      // `#getClient` has posted the link's greeting already, and the link sends its other held messages again after the
      // handshake. So they are dropped here.
      route.held.length = 0;
      route.bind(origin, (message, transfer) => this.#post({ kind: "direct" }, message, transfer));
      if (this.#exposure) route.connection.expose(this.#exposure);
    }
    route.deliver(data, origin);
  }

  #takeOffer(client: Client, offer: Header, origin: string): void {
    const { id, route } = client;
    if (!ArrayBuffer.isView(offer.probe)) {
      const message = "This endpoint only carries JSON. Use one that carries structured clones, such as a MessagePort.";
      this.#refusal = new StrettoError("UNSUPPORTED", message);
      route.connection.rejectWaiting(this.#refusal);
      route.end();
    } else if (!client.offer) {
      client.offer = offer;
      this.#post({ kind: "accept", client: id, server: offer.server });
      const header: Header = { kind: "toServer", client: id, server: offer.server };
      route.bind(origin, (message, transfer) => this.#post(header, message, transfer));
    } else if (this.#window && offer.page !== client.offer.page) {
      // The offer is from a new page in that window, so the old page has gone without sending `leave`.
      route.end();
    }
  }

  #serve(client: number | undefined, origin: string): void {
    if (this.#incoming.has(client)) return;
    const route = this.#addRoute(this.#incoming, client, {
      onIdle: (link) => link.close(),
      onRelease: () => this.#withdrawIfUnused(),
    });
    route.bind(origin, (message, transfer) => this.#post({ kind: "toClient", client }, message, transfer));
    if (this.#exposure) route.connection.expose(this.#exposure);
  }

  /** Once every client has released the object, nothing may keep listening, as that would keep Node alive. */
  #withdrawIfUnused(): void {
    if ([...this.#incoming.values()].some(({ connection }) => connection.exposure)) return;
    this.#exposure = undefined;
    if (this.#client && !this.#client.needsServer) this.#client.route.end();
  }
}

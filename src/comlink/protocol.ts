// All that this entry sends: the calls that it makes over links, and the headers by which links share an endpoint.

/** The key of this entry's own objects, among the app's values and among an endpoint's messages. */
export const TAG = "@stretto/comlink";

// ---- Operations on an object ----

export const CALL = 0;
export const GET = 1;
/** Its argument is the value. */
export const SET = 2;
export const CONSTRUCT = 3;
/** Gives a new port on which the object is exposed. */
export const OPEN_PORT = 4;
/**
 * Only for what `expose` was given. Its argument says whether the last proxy was garbage collected, and not released.
 */
export const RELEASE = 5;

/** The names that lead from an object to a member. A single name goes without its array, which is quicker to send. */
export type Path = string | readonly string[];

/** The owner of an object, as its proxies call it. */
export interface Owner {
  run(operation: number, path: Path, ...args: unknown[]): Promise<unknown>;
}

/** What each end of a link offers. It is the owner of what `expose` was given there. */
export interface Peer extends Owner {
  /** The caller has called `expose`. */
  exposed(): void;
}

// ---- Values ----

/** The value is the `Owner` of an object that crosses by reference, as a remote object of the link. */
export const LENT = 0;
/** The value is the app's, and is wrapped only because it has the key `TAG` itself. */
export const ESCAPED = 1;

/** An argument or a result that does not cross as it is. A string is the name of its transfer handler. */
export interface Tagged {
  [TAG]: string | typeof LENT | typeof ESCAPED;
  value: unknown;
}

// ---- Shared endpoints ----

/**
 * What a message on a shared endpoint has under `TAG`. A server is a party that has called `expose`, and a client is
 * one link of a party that has called `wrap`. Each has a random number.
 *
 * A new client sends `seek`, each server answers with `offer`, and the client sends `accept` to the first. From then on
 * their link's messages go as `toServer` and `toClient`. A new server sends `announce`, on which clients seek again,
 * and one whose page unloads sends `leave`. `direct` is for an end that has a real worker or port, and reads no
 * headers. `nothing` only tests whether the endpoint is still open.
 */
export interface Header {
  kind: "seek" | "offer" | "accept" | "toServer" | "toClient" | "announce" | "leave" | "direct" | "nothing";
  client?: number;
  server?: number;
  /** In an offer: a random number for the server's page. */
  page?: number;
  /** Sent in a seek, and sent back in the offer. It is no longer a view if the endpoint only carries JSON. */
  probe?: Uint8Array | undefined;
}

/*
 * The whole protocol: all that one end of a link can say to the other. `transport/memory.ts` has the layout of the
 * shared memory that carries most of it, and `codec/tags.ts` the bytes of a value.
 */

/** Changes with anything in this file, in the layout of shared memory, or in the bytes of a value. */
export const VERSION = 3;

// ---- The handshake ----

/** On the endpoint, which the app uses too, each message of Stretto's is wrapped in an object with this key. */
export const MARK = "@stretto";

/**
 * One message of the handshake. Each end opens with step 0 on the endpoint. One of the two may be lost, because the
 * other end is not listening yet, but never both. Each step is answered with the next, so any step above 0 proves that
 * the peer has heard this end. The last steps give each end one prompt reading of the other's clock, and show that
 * the peer was alive after it had named its lock.
 */
export interface Greeting {
  version: number;
  step: number;
  time: number;
  maxMessageBytes: number;
  /** The shared memory that the sender offers. */
  shared: Int32Array | undefined;
  /** The Web Lock that the sender holds for as long as it lives. */
  lock?: string | undefined;
  /** A private port to listen on. */
  route?: InstanceType<typeof MessagePort> | undefined;
}

export const LAST_STEP = 4;
/** Not part of the handshake: the last message of an end whose last frames may not have got through. */
export const GOODBYE = -1;
/** Not part of the handshake: only a port to listen on, such as the one on which all else from its sender will come. */
export const ROUTE = -2;
/** Not part of the handshake: the sender's page is being unloaded. Its other listeners may yet send a few frames. */
export const UNLOADING = 5;
/** Not part of the handshake: the sender's page goes into WebKit's back/forward cache, which frees its lock for good. */
export const CACHED = 6;

/** Between two windows, each greeting is wrapped in an object with this key. Nothing else goes by the window. */
export const WINDOW_MARK = "@stretto/window";

/**
 * Each end starts with a message that has no receiver. An end that is still free answers that by name, but takes for its
 * peer only one that has named it: the first message may be from a link that has been closed since.
 */
export interface WindowMessage {
  /** The `name` of `windowEndpoint`. */
  name: string;
  /** A random number, which tells a new page or link in the same window from the old one. */
  sender: number;
  /** The number of the end that it is for. */
  receiver: number | undefined;
  /** Sent only to the peer. */
  greeting: Greeting | undefined;
}

// ---- Messages on the port ----

/**
 * A frame that goes by the port. Each end numbers its frames from 1, whether they go by the ring or by the port, and
 * the receiver takes them in that order.
 */
export type PostedFrame = [
  number: number,
  kind: number,
  id: number,
  /** What the frame counts for in `queuedBytes`, in units of `WEIGHT_BYTES`. */
  weight: number,
  /** A `Receipt` that rides along. */
  receipt: number,
  /** The encoded head and arguments. If it is missing, they are the first two attachments, as they are. */
  payload: ArrayBufferLike | undefined,
  /**
   * What the platform clones or transfers beside the payload. Where the receiver may be unable to read that, a spare
   * copy of the frame, with null here, comes first. If the frame itself is then lost, the spare takes its place.
   */
  attachments: unknown[] | undefined | null,
];

export const WEIGHT_BYTES = 8;

/** The total weight of the posted frames that the sender has taken, modulo 2^32. It also serves to wake a thread. */
export type Receipt = number;

/** The attachments of a reply to a blocking call. Only Node can read them while it is blocked. */
export interface ReplyAttachments {
  /** The call's id. */
  replyTo: number;
  values: unknown[];
}

/** All that follows the handshake on a port. */
export type PortMessage = PostedFrame | Receipt | ReplyAttachments;

// ---- Frames ----

/*
 * A frame has a kind, an id, and one value, its head. A call has its arguments after that.
 *
 * An id above 0 is a slot of the caller's. Every such call gets exactly one answer, even if it was cancelled, and only
 * then is the slot used again: ids never wrap, and no answer can reach the wrong call. 0 asks for no answer. An id
 * below 0 is a blocking call, which is answered through the caller's mailbox, and only while the caller still waits.
 */

/** The payload is shared memory: the ring in which the sender's next frames are. The transport keeps this to itself. */
export const NEW_RING = -1;

/** Calls a method. Head: a `Target`, or a `JobHead`. */
export const CALL = 0;
/** Calls a handle. One more argument follows its own: the id of the call whose handler is calling, or 0. */
export const CALLBACK = 1;
/** A `CALL` from a pool. It waits until the worker has room for it, and starts only if it can be claimed. */
export const POOLED_CALL = 2;
/** The same, but it goes to the scheduler at once. */
export const URGENT_CALL = 3;
/** The kinds up to this one are calls, and those after `CALLBACK` are a pool's. */
export const LAST_CALL: number = URGENT_CALL;

/** Head: the result. */
export const RETURN = 4;
/** Head: what was thrown. */
export const THROW = 5;
/** The handler returned something that cannot be sent. Head: why, or nothing if even that is over the limit. */
export const UNSENDABLE = 6;
/** Head: an item of a stream. The id is that of the call that asked for items. */
export const ITEM = 7;
/** The kinds from `RETURN` up to this one are about a call of the receiver's. */
export const LAST_ANSWER: number = ITEM;

/** Head: the reason. The caller has given up on the call with this id. */
export const CANCEL = 8;
/** Head: the error that ended the link. One is answered with another. The id is one of the three below. */
export const CLOSE = 9;
/** Head: `[handle, count]`. The sender is done with that many deliveries of the receiver's value. */
export const RELEASE = 10;
/** Head: a handle. The sender asks the receiver to release one delivery of the sender's value. */
export const REVOKE = 11;
/** Head: a buffer's id. The sender now has that shared buffer. */
export const BUFFER_SEEN = 12;
/** Head: `[id, sent, received]`. The sender's code has lost the buffer, after that many crossings each way. */
export const BUFFER_LOST = 13;
/** Asks only for a `RETURN` with the id 0, which shows that all frames before it have been handled. */
export const PING = 14;
/** Head: the reason. The sender's `AbortSignal` with this id for its handle has aborted. */
export const ABORT = 15;
/**
 * A part of a large frame, whose kind is the id here. That frame follows its parts with nothing between, and holds the
 * last of them. A part with no payload says that the value could not be sent after all, and that no frame follows.
 */
export const PART = 16;

/** What follows a `CLOSE`: both threads go on, the sender's thread exits, or the sender ends the receiver's thread. */
export const BOTH_STAY = 0;
export const SENDER_EXITS = 1;
export const RECEIVER_IS_ENDED = 2;

/** The id of the blocking call after `id`: from -1 down, and round again. */
export function nextBlockingId(id: number): number {
  return id > -(2 ** 30) ? id - 1 : -1;
}

// ---- Calls ----

/**
 * What a call runs. A string is a method's name or path, and gives it the next number while there are under `MAX_METHODS`.
 * A number from 0 is such a number. A number below 0 is a handle, negated.
 */
export type Target = string | number;

/** A name that starts with this is that of a remote object's method. The object's handle follows the arguments. */
export const STUB_PREFIX = "(stub).";

export const MAX_METHODS = 1024;

/** The head of a call with job options. Its times are on the sender's clock. */
export type JobHead = [
  target: Target,
  sentAt: number,
  deadlineAt: number,
  priority: number,
  expiresAt: number,
  firm: boolean,
  name: string | undefined,
];

// ---- Values that cross by reference: one of these bytes, then what its comment says ----

/** A handle, as a uint. */
export const FUNCTION_REFERENCE = 0;
/** The same. The reader calls the handle with a `Pull`, and gets `ITEM`s and then a `PullResult`. */
export const STREAM_REFERENCE = 1;
/** The buffer's id as a value, then a byte: 0 if the buffer itself is the next attachment. */
export const BUFFER_REFERENCE = 2;
/** The same, for the buffer of a shared structure. */
export const STRUCTURE_REFERENCE = 3;
/** A handle, as a uint. For a signal that has aborted already, 0 and a list with its reason. */
export const SIGNAL_REFERENCE = 4;
/** A handle of the receiver's own, as a uint: a stub that has come home. */
export const HOME_REFERENCE = 5;
/** A handle, as a uint. This kind and the next are remote objects, which arrive as stubs. */
export const OBJECT_REFERENCE = 6;
/** The same, for one that is a function. Its stub can be called too. */
export const CALLABLE_REFERENCE = 7;

/** The most items to send. A count of 0 ends the generator early, for the reason given. */
export type Pull = [count: number, reason?: unknown];
/** The generator's result if it has finished. */
export type PullResult = [result: unknown] | undefined;

// ---- Pools ----

/**
 * The target by which a pool introduces itself. Its arguments are the claims, or nothing without shared memory, and how
 * many calls may be under way. Its result says whether there is a scheduler.
 *
 * The claims are a word for each id. The pool opens it before it sends the call. Whichever end changes it to 0 has
 * the call: the worker to run it, the pool to give it to another. Ids past the last word cannot be taken back.
 */
export const JOIN_POOL: number = -Infinity;

/** The values of a claim word that nobody has taken. The second tells the worker that its pool is far ahead of it. */
export const OPEN = 1;
export const OPEN_IN_CROWD = 2;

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
 * One message of the handshake. Each end opens with step 0 on the endpoint. One of those two may be lost, because the
 * other end is not listening yet, but never both. Each step is answered with the next, so any step above 0 proves that
 * the peer has heard this end.
 *
 * The last steps have two uses. Both ends are listening by then, so the steps arrive promptly, and their `time` gives a
 * good estimate of the offset between the clocks. They also show that the peer was still alive after it named its
 * `lock`, which matters if that lock looks free (see `watchLife`).
 */
export interface Greeting {
  version: number;
  step: number;
  time: number;
  maxMessageBytes: number;
  /** The sender's block of shared memory (`transport/memory.ts`), if it offers one. Only steps 0 and 1 carry it. */
  shared: Int32Array | undefined;
  /** The Web Lock that the sender holds for as long as it lives. */
  lock?: string | undefined;
  /** A private port to listen on. */
  route?: InstanceType<typeof MessagePort> | undefined;
}

export const LAST_STEP = 4;
/** Not part of the handshake: an end posts this as it closes, in case its `CLOSE` frame has not reached the peer. */
export const GOODBYE = -1;
/**
 * Not part of the handshake: the message only hands over a port (`route`) for the receiver to listen on, such as the
 * one on which the sender will post from then on.
 */
export const ROUTE = -2;
/** Not part of the handshake: the sender's page is being unloaded. Its other listeners may yet send a few frames. */
export const UNLOADING = 5;
/**
 * Not part of the handshake: the sender's page is going into WebKit's back/forward cache. That frees its Web Lock for
 * good, though the page may come back, so the receiver must not take the free lock for a death.
 */
export const CACHED = 6;

/** Between two windows, each greeting is wrapped in an object with this key. Nothing else goes by the window. */
export const WINDOW_MARK = "@stretto/window";

/**
 * Each end starts by announcing itself, in a message with no `receiver`. An end that has no peer yet answers with the
 * announcer's number in `receiver`. It does not take the announcer for its peer yet, as the announcement may be from a
 * link that has been closed since. It does that only when it gets a message with its own number in `receiver`.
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
  /** The sender's latest `Receipt`, which saves a message of its own. */
  receipt: number,
  /** The encoded head and arguments. If it is missing, they are the first two attachments, as they are. */
  payload: ArrayBufferLike | undefined,
  /**
   * What the platform clones or transfers beside the payload. A receiver in another process or origin may be unable to
   * read an attachment, and then gets nothing of the message. Where that can happen, the sender first posts a spare
   * copy of the frame, with null here. If the frame itself proves unreadable, the receiver uses the spare.
   */
  attachments: unknown[] | undefined | null,
];

export const WEIGHT_BYTES = 8;

/**
 * Tells the peer how much of what it posted has been handled: the total `weight` of those frames, modulo 2^32. A
 * receipt is also the message that is posted just to wake the peer.
 */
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

/** The payload is a new, larger ring, which holds the sender's next frames. Only the transport sees this kind. */
export const NEW_RING = -1;

/** Calls a method. Head: a `Target`, or a `JobHead`. */
export const CALL = 0;
/**
 * Calls a handle: the number that stands for a function or stream which the receiver has sent by reference. An extra
 * argument comes last: the id of the call whose handler makes this one, or 0.
 */
export const CALLBACK = 1;
/** A `CALL` from a pool. It waits until the worker has room for it, and starts only if it can be claimed. */
export const POOLED_CALL = 2;
/** The same, but it goes to the scheduler at once. */
export const URGENT_CALL = 3;
/** The kinds from 0 up to this one are calls. Of those, the ones after `CALLBACK` come from a pool. */
export const LAST_CALL: number = URGENT_CALL;

/** Head: the result. */
export const RETURN = 4;
/** Head: what was thrown. */
export const THROW = 5;
/** The handler returned something that cannot be sent. Head: why, or nothing if even that is over the limit. */
export const UNSENDABLE = 6;
/** Head: an item of a stream. The id is that of the call that asked for items. */
export const ITEM = 7;
/** The kinds from `RETURN` up to this one answer a call that the receiver has made. */
export const LAST_ANSWER: number = ITEM;

/** Head: the reason. The caller has given up on the call with this id. */
export const CANCEL = 8;
/**
 * Head: the error that ended the link. The id is `BOTH_STAY`, `SENDER_EXITS` or `RECEIVER_IS_ENDED`. Unless the sender
 * exits, the receiver answers with a `CLOSE` of its own.
 */
export const CLOSE = 9;
/**
 * Head: `[handle, count]`. Each time that a value arrives by reference is one delivery. The sender is done with `count`
 * deliveries of the receiver's value. The receiver keeps the handle while any is unreleased, as one may be in flight.
 */
export const RELEASE = 10;
/** Head: a handle. The sender asks the receiver to release one delivery of the sender's value. */
export const REVOKE = 11;
/** Head: a buffer's id. The sender now has that shared buffer. */
export const BUFFER_SEEN = 12;
/**
 * Head: `[id, sent, received]`. The sender's object for that shared buffer has been garbage-collected, after the sender
 * had sent and received the buffer that many times. `link/buffers.ts` explains the counts.
 */
export const BUFFER_LOST = 13;
/** Asks only for a `RETURN` with the id 0, which shows that all frames before it have been handled. */
export const PING = 14;
/** Head: the reason. An `AbortSignal` that the sender sent by reference has aborted. The id is its handle. */
export const ABORT = 15;
/**
 * A part of a frame that is too large to send in one piece. The id is the kind of that frame. The parts are sent back
 * to back, and the last is sent as the frame itself, with its real kind and id. A `PART` with no payload says that the
 * value could not be sent after all: the receiver drops the parts so far, and no last part follows.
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
 * What a call runs. A string is a method's name or path. Both ends number these strings in the order of their first
 * use, up to `MAX_METHODS` of them, and later calls send that number, which is 0 or more. A number below 0 is a handle,
 * negated.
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
/** A handle of the receiver's own, as a uint: a stub is being sent back to the thread that has its object. */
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
 * The claims are shared memory, with a word for each call id. The pool sets a call's word to `OPEN` or `OPEN_IN_CROWD`
 * before it sends the call. Whichever end changes the word to 0 has the call: the worker to run it, or the pool to give
 * it to another worker. A call whose id is past the last word cannot be taken back.
 */
export const JOIN_POOL: number = -Infinity;

/**
 * The values of a claim word that neither end has taken. The second also tells the worker not to spin for its next call
 * (see `Channel.crowded`).
 */
export const OPEN = 1;
export const OPEN_IN_CROWD = 2;

import type { StrettoError } from "../core/errors.ts";
import type { JobOptions } from "../core/job-options.ts";

/** A function of any signature. */
type AnyFunction = (...args: never[]) => unknown;

/** A generator on another thread, read with `for await`. */
export interface RemoteStream<Item, Result = unknown> {
  /** Reads the next item. The first read starts the generator. */
  next(): Promise<IteratorResult<Item, Result>>;
  /** Ends the generator early, which runs its `finally` blocks. */
  return(value?: Result): Promise<IteratorResult<Item, Result>>;
  /** Ends the generator early, and rejects with the error. */
  throw(error: unknown): Promise<IteratorResult<Item, Result>>;
  /** The stream itself: it can be read only once. */
  [Symbol.asyncIterator](): RemoteStream<Item, Result>;
}

/** What a value becomes on the other thread: its functions return promises, and its generators and async iterables are streams. */
export type Received<T> = T extends (...args: infer Args) => infer Result
  ? (...args: Sendable<Args>) => Promise<Received<Awaited<Result>>>
  : T extends Generator<infer Item, infer Result, never> | AsyncGenerator<infer Item, infer Result, never>
    ? RemoteStream<Received<Item>, Received<Result>>
    : T extends AsyncIterable<infer Item>
      ? // A web stream that is transferred arrives as itself, and no type can tell that it is.
        T extends { getReader: unknown }
        ? T
        : RemoteStream<Received<Item>>
      : T extends readonly unknown[]
        ? T[number][] extends T
          ? Received<T[number]>[]
          : { [Key in keyof T]: Received<T[Key]> }
        : T extends Record<string, unknown>
          ? { [Key in keyof T]: Received<T[Key]> }
          : T;

/** What may be sent where the other thread expects a `T`: a callback need not be async, nor a generator. */
export type Sendable<T> = T extends (...args: infer Args) => PromiseLike<infer Result>
  ? // biome-ignore lint/suspicious/noConfusingVoidType: this asks whether the result is ignored
    (...args: Args) => [Result] extends [void] ? unknown : Result | PromiseLike<Result>
  : T extends AsyncIterable<infer Item>
    ? T | Generator<Item, unknown, undefined>
    : T extends readonly unknown[]
      ? T[number][] extends T
        ? readonly Sendable<T[number]>[]
        : { [Key in keyof T]: Sendable<T[Key]> }
      : T extends Record<string, unknown>
        ? { [Key in keyof T]: Sendable<T[Key]> }
        : T;

/** The names of an API's methods. */
export type MethodName<Api> = Exclude<
  { [Key in keyof Api]-?: Api[Key] extends AnyFunction ? Key : never }[keyof Api] & string,
  "then" | "toJSON"
>;

/** The arguments that a method takes from another thread. */
export type ArgumentsOf<Method> = Method extends (...args: infer Args) => unknown
  ? { [Key in keyof Args]: Sendable<Args[Key]> }
  : never;

/** What a method gives to another thread. */
export type ResultOf<Method> = Method extends (...args: never[]) => infer Result ? Received<Awaited<Result>> : never;

/** An API's methods, called from another thread. */
export type Remote<Api> = {
  readonly [Name in MethodName<Api>]: (...args: ArgumentsOf<Api[Name]>) => Promise<ResultOf<Api[Name]>>;
};

/** An API's methods, called from another thread that blocks for the result. */
export type RemoteSync<Api> = {
  readonly [Name in MethodName<Api>]: (...args: ArgumentsOf<Api[Name]>) => ResultOf<Api[Name]>;
};

/** An API's methods, called from another thread that wants no answer. */
export type RemoteNotify<Api> = { readonly [Name in MethodName<Api>]: (...args: ArgumentsOf<Api[Name]>) => void };

/** The API of a link that was given no type: any method, with any arguments. */
export type UnknownApi = Record<string, (...args: unknown[]) => unknown>;

/** `await using` support, where the project's TypeScript libraries have it. */
export type AsyncDispose = SymbolConstructor extends { readonly asyncDispose: infer Key extends symbol }
  ? Record<Key, () => Promise<void>>
  : unknown;

/** A snapshot of what a link holds. */
export interface LinkStats {
  /** Calls from this end that have not settled. */
  readonly pending: number;
  /** Calls from the other end whose handlers have not finished. */
  readonly running: number;
  /** Handles for callbacks and streams, lent to the other end or borrowed from it. */
  readonly handles: number;
  /** Shared buffers that both ends know by number. */
  readonly buffers: number;
  /** Bytes that were sent and that the other end has not taken yet, whichever way they went. */
  readonly queuedBytes: number;
  /** Calls from this end that finished late, or were dropped. */
  readonly missedDeadlines: number;
}

/** The members of a `Link`. */
export interface LinkMembers<Api> {
  /** The other end's methods. Each returns a promise. */
  readonly call: Remote<Api>;
  /** The same methods, with job options. Times count from each call. */
  with(options: JobOptions): Remote<Api>;
  /** The same methods, one way. They throw if the message cannot be sent; the other end logs what a handler throws. */
  readonly notify: RemoteNotify<Api>;
  /** The same methods, blocking this thread for the result. Needs shared memory, and a thread that may block. */
  readonly sync: RemoteSync<Api>;
  /** The same blocking methods, with job options. */
  syncWith(options: JobOptions): RemoteSync<Api>;
  /** Resolves when the other end has started, or rejects with why it did not. Calls need not wait for it. */
  readonly ready: Promise<void>;
  /** How messages travel. Undefined until the link is ready. */
  readonly transport: "shared" | "message" | undefined;
  /** Resolves when the link has ended, with the error that its calls now get. It never rejects. */
  readonly closed: Promise<StrettoError>;
  /** Keeps Node alive even while the link is idle. */
  ref(): void;
  /** Lets Node exit while the link is idle. That is the default, except for `expose`. */
  unref(): void;
  /** What the link holds now. */
  stats(): LinkStats;
  /** Rejects pending calls with `CLOSED`, gives the other end up to a second to finish, and ends the worker. */
  close(): Promise<void>;
}

/** A connection to another thread, whose methods are `Api`. */
export type Link<Api = UnknownApi> = LinkMembers<Api> & AsyncDispose;

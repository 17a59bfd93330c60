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

/** The key of a `RemoteMark`. */
declare const REMOTE: unique symbol;
/** The key of a `StubOf`. */
declare const STUB: unique symbol;

/** What `remote` adds to a type. There is no such property at run time. */
export interface RemoteMark {
  /** The mark. */
  readonly [REMOTE]: true;
}

/** An object that `remote` has marked. */
export type RemoteObject<T> = T & RemoteMark;

/** What tells a stub from other objects, and says what it stands for. There is no such property at run time. */
export interface StubOf<T> {
  /** The type of the remote object. */
  readonly [STUB]: T;
}

/** `using` support, where the project's TypeScript libraries have it. */
export type Dispose = SymbolConstructor extends { readonly dispose: infer Key extends symbol }
  ? Record<Key, () => void>
  : unknown;

/** What a remote object arrives as: its methods, each of which returns a promise. */
export type Stub<T> = Remote<RemoteObject<T>> &
  StubOf<RemoteObject<T>> &
  Dispose &
  (T extends (...args: infer Args) => infer Result
    ? (...args: Sendable<Args>) => Promise<Received<Awaited<Result>>>
    : unknown);

/** The stub of any object. */
export type AnyStub = StubOf<unknown>;

/** What a value becomes on the other thread. Remote objects become stubs, and stubs the objects again. */
export type Received<T> = T extends StubOf<infer Home> ? Home : T extends RemoteMark ? Stub<T> : ReceivedUnmarked<T>;

/** Functions return promises there, and generators and async iterables are streams. */
export type ReceivedUnmarked<T> = T extends (...args: infer Args) => infer Result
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
          : T extends Map<infer Key, infer Value>
            ? [IfRemote<Value>] extends [never]
              ? T
              : Map<Key, Received<Value>>
            : [IfRemote<T[keyof T]>] extends [never]
              ? T
              : { [Key in keyof T]: Received<T[Key]> };

/**
 * What may be sent where the other thread expects a `T`: a remote object for a stub, and a stub for a remote object.
 */
export type Sendable<T> =
  T extends StubOf<infer Own> ? Own | T : T extends RemoteMark ? StubOf<T> : SendableUnmarked<T>;

/** A callback's arguments, with a stub for each remote object. */
export type WithStubs<Args extends unknown[]> = [IfRemote<Args[number]>] extends [never]
  ? Args
  : { [Key in keyof Args]: Args[Key] extends RemoteMark ? Stub<Args[Key]> : Args[Key] };

/** A callback need not be async, nor a generator. */
export type SendableUnmarked<T> = T extends (...args: infer Args) => PromiseLike<infer Result>
  ? // biome-ignore lint/suspicious/noConfusingVoidType: this asks whether the result is ignored
    (...args: WithStubs<Args>) => [Result] extends [void] ? unknown : Result | PromiseLike<Result>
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

/** `T` if it is a remote object, but not if it is `any`. */
export type IfRemote<T> = 0 extends 1 & T ? never : T extends RemoteMark ? T : never;

/** The names of an API's fields that are marked remote. */
export type FieldName<Api> = { [Key in keyof Api]-?: [IfRemote<Api[Key]>] extends [never] ? never : Key }[keyof Api] &
  string;

/** The remote objects of which an API's methods give stubs, and the API itself if it is one. */
export type LentBy<Api> =
  | IfRemote<Api>
  | {
      [Key in keyof Api]: Api[Key] extends (...args: never[]) => infer Result ? IfRemote<Awaited<Result>> : never;
    }[keyof Api];

/** The stubs among `Lent` that may be sent for a parameter, since they arrive as its type. */
export type StubFor<Parameter, Lent> = Lent extends Parameter ? StubOf<Lent> : never;

/**
 * As `ArgumentsOf`, but a parameter of a plain type also takes the stub of a remote object in `Lent` with that type.
 */
export type ArgumentsIn<Method, Lent> = [Lent] extends [never]
  ? ArgumentsOf<Method>
  : Method extends (...args: infer Args) => unknown
    ? { [Key in keyof Args]: Sendable<Args[Key]> | StubFor<Args[Key], Lent> }
    : never;

/** What each way of calling gives for a method's result. */
export interface Outcomes<Result> {
  /** `call` and `with`. */
  awaited: Promise<Result>;
  /** `sync` and `syncWith`. */
  blocking: Result;
  /** `notify`. */
  // biome-ignore lint/suspicious/noConfusingVoidType: it is what a function returns
  none: void;
  /** A pool's `broadcast`. */
  gathered: Promise<Result[]>;
}

/** A way of calling. */
export type Way = keyof Outcomes<unknown>;

/**
 * Names that every function has, or that libraries probe for. Each step of a path is a function, so on a step these
 * names do not reach the other end.
 */
export type FunctionMember =
  | ("apply" | "arguments" | "bind" | "call" | "caller" | "length" | "name" | "prototype")
  | ("hasOwnProperty" | "toLocaleString" | "toString" | "valueOf" | "listener");

/**
 * The methods and remote fields of an object, for one way of calling. A remote field that is not a function gets
 * `never` for its arguments, so it cannot be called.
 */
export type Members<Api, How extends Way, Lent> = {
  readonly [Name in MethodName<Api> | FieldName<Api>]: ((
    ...args: ArgumentsIn<Api[Name], Lent>
  ) => Outcomes<ResultOf<Api[Name]>>[How]) &
    ([IfRemote<Api[Name]>] extends [never]
      ? unknown
      : Path<Members<IfRemote<Api[Name]>, How, Lent | LentBy<IfRemote<Api[Name]>>>>);
};

/**
 * The members at the end of a path. One that has the name of a `FunctionMember` is written with a dot: `[".apply"]`.
 */
export type Path<All> = {
  readonly [Name in keyof All as Name extends FunctionMember ? `.${Name}` : Name]: All[Name];
} & { readonly [Name in keyof All & FunctionMember]: never };

/** An API's methods, called from another thread. */
export type Remote<Api> = Members<Api, "awaited", LentBy<Api>>;

/** An API's methods, called from another thread that blocks for the result. */
export type RemoteSync<Api> = Members<Api, "blocking", LentBy<Api>>;

/** An API's methods, called from another thread that wants no answer. */
export type RemoteNotify<Api> = Members<Api, "none", LentBy<Api>>;

/** The ways to call an API's methods. */
export type Calls<Api> = Pick<LinkMembers<Api>, "call" | "with" | "notify" | "sync" | "syncWith">;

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
  /** Calls from the other end whose handlers have not finished, other than those that it has cancelled. */
  readonly running: number;
  /** Handles for callbacks, streams, signals and remote objects, lent to the other end or borrowed from it. */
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
  /**
   * The other end's methods. Each returns a promise.
   *
   * `then`, `toJSON`, `asymmetricMatch`, and names that start with `$$`, `@@`, `__v_` or `__ob__`, are never methods.
   *
   * Until the two ends have met, some messages wait for this thread's next turn, with all after them: one that moves a
   * port or a stream, all beyond the first 16 MiB, and those of a worker that was listening before its parent called
   * `connect`.
   */
  readonly call: Remote<Api>;
  /** The same methods, with job options. Times count from each call. */
  with(options: JobOptions): Remote<Api>;
  /** The same methods, one way. They throw if the message cannot be sent; the other end logs what a handler throws. */
  readonly notify: RemoteNotify<Api>;
  /**
   * The same methods, blocking this thread for the result. Needs shared memory, and a thread that may block.
   *
   * A transferred buffer in a result is copied, then detached. In a browser, a view on a resizable buffer gets a fixed
   * length.
   *
   * If both ends block on each other, the second gets `DEADLOCK`. So does a call that the handler makes into this
   * thread. One that is made while an async handler waits may not be the handler's, and gets it only if this thread is
   * still blocked a second later. Streams just wait.
   */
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
  /**
   * Rejects pending calls with `CLOSED`, gives the other end up to a second to finish, and ends the worker.
   * A worker that has read its own `closed` gets the whole second, unless its event loop runs empty sooner.
   *
   * In Node, a worker's `stdout` or `stderr` stream that the app reads keeps the process alive until the link is
   * closed.
   */
  close(): Promise<void>;
}

/** A connection to another thread, whose methods are `Api`. */
export type Link<Api = UnknownApi> = LinkMembers<Api> & AsyncDispose;

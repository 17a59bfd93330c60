import type { createEndpoint, proxyMarker, releaseProxy } from "./symbols.ts";

/** Where messages arrive. */
export interface MessageSource {
  /** Only `"message"` events are asked for. */
  addEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: object): void;
  /** Undoes `addEventListener`. */
  removeEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: object): void;
}

/** A worker, a port, a `BroadcastChannel`, or any object that sends and receives structured clones as they do. */
export interface Endpoint extends MessageSource {
  /** Sends a message to the other end. */
  postMessage(message: Unchecked, transfer?: Transferable[]): void;
  /** Called once there is a listener. */
  start?: () => void;
}

/** A window, or an object that posts as one does. */
export interface WindowLike {
  /** Sends a message, if the receiver has that origin. */
  postMessage(message: Unchecked, targetOrigin: string, transfer?: Transferable[]): void;
}

/** Sends values of one kind in a form of its own. Both ends add it to `transferHandlers` under the same name. */
export interface TransferHandler<Value, Sent> {
  /** Asked about each argument, result and assigned value, but not about what is inside them. */
  canHandle(value: unknown): value is Value;
  /** Gives what to send, and what in it to move instead of copying. */
  serialize(value: Value): [Sent, Transferable[]];
  /** Makes the value for the receiver. */
  deserialize(value: Sent): Value;
}

/** An object that crosses by reference. */
export interface ProxyMarked {
  /** Set by `proxy`. */
  [proxyMarker]: true;
}

/** What every proxy has, beside its object's members. */
export interface ProxyMethods {
  /** Gives a new port to the same object. */
  [createEndpoint]: () => Promise<MessagePort>;
  /** Lets go of the object. */
  [releaseProxy]: () => void;
}

/** A value of the app's, which code that was written for comlink uses without a cast. */
// biome-ignore lint/suspicious/noExplicitAny: `unknown` would make such code fail to compile.
export type Unchecked = any;

/** The members that a proxy stands in for. Any other is copied when it is awaited. */
// biome-ignore lint/complexity/noBannedTypes: it must match classes and functions of every signature.
type ByReference = ProxyMarked | Function;

/** The promise of a value. Each member of a union gets its own. */
type Promised<Value> = Value extends Promise<unknown> ? Value : Promise<Value>;

/** The value of a promise, or any other value as it is. */
type Resolved<Value> = Value extends Promise<infer Inner> ? Inner : Value;

/** A value, at once or later. */
type NowOrLater<Value> = Value | Promise<Value>;

/** What a value arrives as: a proxy if it is marked, and otherwise a copy. */
export type ProxyOrClone<Value> = Value extends ProxyMarked ? Remote<Value> : Value;

/** What has to be sent for a value of this type to arrive. */
export type UnproxyOrClone<Value> = Value extends RemoteObject<ProxyMarked> ? Local<Value> : Value;

/** What a caller passes for these parameters. */
type SentAs<List> = { [Index in keyof List]: UnproxyOrClone<List[Index]> };

/** What a function is given for these arguments. */
type ReceivedAs<List> = { [Index in keyof List]: ProxyOrClone<List[Index]> };

/** One member, as a proxy has it. */
type RemoteMember<Member> = Member extends ByReference ? Remote<Member> : Promised<Member>;

/** One member of a proxy, as its object has it. */
type LocalMember<Member> = Member extends ByReference ? Local<Member> : Resolved<Member>;

/** An object's members, as its proxy has them. */
export type RemoteObject<Type> = { [Key in keyof Type]: RemoteMember<Type[Key]> };

/** A proxy's members, as its object has them. */
export type LocalObject<Type> = { [Key in keyof Type]: LocalMember<Type[Key]> };

/** How to call the proxy of a function. */
type RemoteCall<Type> = Type extends (...args: infer List) => infer Result
  ? (...args: SentAs<List>) => Promised<ProxyOrClone<Resolved<Result>>>
  : unknown;

/** How to use `new` on the proxy of a class. The instance stays with the class, marked or not. */
type RemoteNew<Type> = Type extends new (
  ...args: infer List
) => infer Instance
  ? new (
      ...args: SentAs<List>
    ) => Promised<Remote<Instance>>
  : unknown;

/** The function behind a proxy that can be called. */
type LocalCall<Type> = Type extends (...args: infer List) => infer Result
  ? (...args: ReceivedAs<List>) => NowOrLater<UnproxyOrClone<Resolved<Result>>>
  : unknown;

/** The class behind a proxy that takes `new`. */
type LocalNew<Type> = Type extends new (
  ...args: infer List
) => infer Instance
  ? new (
      ...args: ReceivedAs<List>
    ) => NowOrLater<Local<Resolved<Instance>>>
  : unknown;

/** The proxy of an object, a function or a class in another thread. */
export type Remote<Type> = RemoteObject<Type> & RemoteCall<Type> & RemoteNew<Type> & ProxyMethods;

/** The inverse of `Remote`: what a proxy of this type stands for. */
export type Local<Type> = Omit<LocalObject<Type>, keyof ProxyMethods> & LocalCall<Type> & LocalNew<Type>;

// What links and `remote` have to know of each other. All that only the owner of a remote object needs is in
// `remote-members.ts` and `disposal.ts`, behind these hooks, so that an app which marks nothing does not ship it.
import { type Marks, marks } from "../codec/marks.ts";
import type { Job } from "../core/job.ts";
import type { Link } from "./types.ts";

/** Any function. */
export type Callable = (...args: unknown[]) => unknown;

/** Where a stub came from. */
export interface Origin {
  readonly link: Link;
  /** The object's handle on that link. Throws if the stub has been released, or the link has ended. */
  getHandle(): number;
  /** Calls a method by its path, which starts with `STUB_PREFIX`. */
  invoke(target: string, args: unknown[]): unknown;
}

/**
 * Ends a link's hold on a value. `ending` is false if the frame with the value was not sent after all. For a stream, it
 * is a promise that resolves when the generator has ended. Never rejects.
 */
export type LetGo = (ending?: Promise<unknown> | false) => Promise<void> | void;

/** The job of a call from the peer. */
export interface HoldingJob extends Job {
  /** Called just before the answer is written. It returns a function, which is called just after. */
  onAnswer?: (() => () => void) | undefined;
}

/** Every copy of the package on a thread shares this, so its names must not change. */
interface RemoteState extends Marks {
  /** A stub has its origin here, and an object of this thread's has undefined. */
  remotes?: WeakMap<object, Origin | undefined>;
  /** Finds a method that is reachable only because of `remote`, with its `this`. Throws if there is none. */
  findMethod?(object: object, target: string): [receiver: object, method: Callable];
  /** Told of each value that a link starts to lend. `exposed` is that link's API. */
  retain?(value: object, exposed: object | undefined): LetGo | undefined;
  /** Told of the values that a call uses, among which may be remote objects. */
  holdFor?(job: HoldingJob, values: unknown[]): void;
}

export const remoteState = marks as () => RemoteState;

/** Makes an object cross by reference from now on. */
export function markRemote(object: object, origin?: Origin): void {
  remoteState().remotes = (remoteState().remotes ?? new WeakMap()).set(object, origin);
}

/** Whether a value is a remote object or a stub. */
export function isRemote(value: unknown): boolean {
  return !!remoteState().remotes?.has(value as object);
}

/** The origin of a stub, or undefined for any other value. */
export function originOf(value: unknown): Origin | undefined {
  return remoteState().remotes?.get(value as object);
}

// The caller's half: proxies, which turn property reads, assignments, calls and `new` into operations for an owner.
import { StrettoError } from "../index.ts";
import { CALL, CONSTRUCT, GET, OPEN_PORT, type Path, SET } from "./protocol.ts";
import { createEndpoint, proxyMarker, releaseProxy } from "./symbols.ts";
import { ofThread } from "./thread.ts";
import { fromWire, toWire } from "./values.ts";

/** The way to one object. A proxy shares it with the proxies of its members. */
export interface Reference {
  run(operation: number, path: Path, args: unknown[]): Promise<unknown>;
  /** Called at most once. What it returns never rejects. */
  release(): Promise<void> | undefined;
  /**
   * Whether a call that fails because its link has ended is kept from being an unhandled rejection. A worker that calls
   * a progress callback cannot know that the link has ended, and seldom awaits the result.
   */
  readonly isOptional: boolean;
  isReleased: boolean;
}

/** How many proxies of its members one proxy keeps. An app may use any number of keys on a remote dictionary. */
const MAX_KEPT = 1024;

const proxies = ofThread("proxies.1", new WeakSet<object>());

const ignore = (): void => {};
const describe = (): string => "[remote object]";

export function isProxy(value: unknown): boolean {
  return proxies.has(value as object);
}

export function releasedError(): StrettoError {
  return new StrettoError("CLOSED", "This proxy has been released. Release it after its last use.");
}

function isEndOfLink(error: unknown): boolean {
  return error instanceof StrettoError && (error.code === "CLOSED" || error.code === "WORKER_FAILED");
}

function request(reference: Reference, operation: number, path: Path, args: unknown[]): Promise<unknown> {
  if (reference.isReleased) return Promise.reject(releasedError());
  for (let index = 0; index < args.length; index++) args[index] = toWire(args[index]);
  const answer = reference.run(operation, path, args);
  if (!reference.isOptional) return answer.then(fromWire);
  const result: Promise<unknown> = answer.then(fromWire, (error) => {
    if (isEndOfLink(error)) result.catch(ignore);
    throw error;
  });
  return result;
}

const toPath = (names: string[]): Path => (names.length === 1 ? names[0] : names);

/** The traps of the proxy for an object, or for a member that is reached from it by `names`. */
class Traps implements ProxyHandler<object> {
  readonly proxy: object;
  readonly #reference: Reference;
  readonly #names: string[];
  readonly #path: Path;
  /** For a member called `bind`, the proxy that it is a member of. */
  readonly #bound: object | undefined;
  readonly #members = new Map<string | symbol, object>();

  constructor(reference: Reference, names: string[], parent: object | undefined, target: object | undefined) {
    this.#reference = reference;
    this.#names = names;
    this.#path = toPath(names);
    this.#bound = names.at(-1) === "bind" ? parent : undefined;
    // biome-ignore lint/complexity/useArrowFunction: a proxy takes `new` only if its target does.
    this.proxy = new Proxy(target ?? function () {}, this);
    proxies.add(this.proxy);
  }

  get(_target: object, key: string | symbol): unknown {
    const known = this.#members.get(key);
    if (known && !this.#reference.isReleased) return known;
    if (typeof key === "symbol") return this.#getOwnMember(key);
    if (key === "then") return this.#names.length > 0 ? this.#read() : undefined;
    this.#throwIfReleased();
    const { proxy } = new Traps(this.#reference, [...this.#names, key], this.proxy, undefined);
    if (this.#members.size < MAX_KEPT) this.#members.set(key, proxy);
    return proxy;
  }

  set(_target: object, key: string | symbol, value: unknown): boolean {
    // A symbol cannot be sent. `proxy()` sets one on a proxy that is passed on.
    if (typeof key === "symbol") return true;
    this.#throwIfReleased();
    const names = [...this.#names, key];
    // An assignment has no promise that the app could catch.
    request(this.#reference, SET, toPath(names), [value]).catch((error) => {
      if (!isEndOfLink(error)) console.error(`Stretto: the assignment to "${names.join(".")}" failed.`, error);
    });
    return true;
  }

  apply(_target: object, _receiver: unknown, args: unknown[]): unknown {
    this.#throwIfReleased();
    // A method's proxy keeps its object anyway, so there is nothing to bind.
    return this.#bound ?? request(this.#reference, CALL, this.#path, args);
  }

  construct(_target: object, args: unknown[]): object {
    this.#throwIfReleased();
    return request(this.#reference, CONSTRUCT, this.#path, args);
  }

  /**
   * Only the proxy of the object itself throws after a release. The app may have kept the proxy of a member from
   * before, and calls of that one reject.
   */
  #throwIfReleased(): void {
    if (this.#reference.isReleased && this.#names.length === 0) throw releasedError();
  }

  /**
   * Gives `then`. The read is sent at once, since `await` calls `then` later, and other operations could overtake it.
   */
  #read(): Promise<unknown>["then"] {
    const value = request(this.#reference, GET, this.#path, []);
    // Code that only tests for a `then` never calls it, and a failed read must not be an unhandled rejection then.
    value.catch(ignore);
    return value.then.bind(value);
  }

  #getOwnMember(key: symbol): unknown {
    const reference = this.#reference;
    if (key === proxyMarker) return true;
    if (key === Symbol.toPrimitive) return describe;
    if (key === createEndpoint) return () => request(reference, OPEN_PORT, [], []);
    if (key !== releaseProxy) return undefined;
    return () => {
      if (reference.isReleased) return undefined;
      reference.isReleased = true;
      return reference.release();
    };
  }
}

/** Makes the proxy of an object. `target` is what `typeof`, `in` and `instanceof` see. */
export function createProxy(reference: Reference, target?: object): object {
  return new Traps(reference, [], undefined, target).proxy;
}

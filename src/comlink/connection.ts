import { currentJob, type Link, type LinkOptions, StrettoError } from "../index.ts";
import { finalize, hasFinalizer, perform } from "./operations.ts";
import { type Owner, type Path, type Peer, RELEASE } from "./protocol.ts";
import { releasedError } from "./proxy.ts";

/**
 * How long calls wait for the other end to call `expose`, from the first of them (ms). It is a link's `startTimeout`.
 */
const EXPOSE_TIMEOUT = 30_000;
/**
 * If this thread was busy, that time-out may fire while the other end's `exposed` call is still waiting in the event
 * queue. The call gets this much longer to arrive (ms).
 */
const LAST_CHANCE = 100;
/** How often a connection that has been released looks whether its last calls and lent objects are gone (ms). */
const IDLE_INTERVAL = 200;

/** What `expose` was given. */
export interface Exposure {
  readonly object: unknown;
  readonly allowedOrigins: ReadonlyArray<string | RegExp>;
}

/** All that `wrap` and `expose` do with an endpoint. */
export interface Party {
  /** Offers an object, in place of any earlier one. */
  expose(exposure: Exposure): void;
  /** There is now a proxy of the other end's object. */
  wrap(): void;
  /** Runs an operation on that object. */
  run(operation: number, path: Path, args: unknown[]): Promise<unknown>;
  /** Its last proxy is gone. Resolves once the other end has heard, and never rejects. */
  release(isCollected: boolean): Promise<void>;
}

/** What depends on the kind of endpoint. */
export interface ConnectionHooks {
  open(options: LinkOptions & { expose: object }): Link<Peer>;
  /** Nothing is exposed, wrapped, lent or under way any more. */
  onIdle(link: Link<Peer>): void;
  /** The other end has released what was exposed. */
  onRelease?(): void;
}

function isAllowed({ allowedOrigins }: Exposure, origin: string): boolean {
  // Unlike `test`, `search` keeps no position in a global pattern.
  return allowedOrigins.some((rule) =>
    typeof rule === "string" ? [origin, "*"].includes(rule) : origin.search(rule) >= 0,
  );
}

/** The one link between two ends. Each may wrap and expose on it, in any order and at any time. */
export class Connection implements Party {
  readonly link: Link<Peer>;
  /** The origin of the other end's messages. That of a worker or a port is empty. */
  origin = "";
  isWrapped = false;
  /** What the other end's calls go to. */
  exposure: Exposure | undefined;
  readonly #hooks: ConnectionHooks;
  #isAllowed = false;
  /** Resumes the calls that have come before the first `expose`. Undefined from then on. */
  #earlyCalls: Array<() => void> | undefined = [];
  /** Where this end's calls go, once the other end has exposed or the link has ended. */
  #peer: Owner | undefined;
  /** Aborts the calls that are made while `#peer` is undefined, if the other end does not expose in time. */
  #waiting: AbortController | undefined;
  #waitTimer: ReturnType<typeof setTimeout> | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(hooks: ConnectionHooks) {
    this.#hooks = hooks;
    const stopWaiting = (): void => {
      clearTimeout(this.#waitTimer);
      this.#peer = this.link.call;
    };
    const run = (operation: number, path: Path, ...args: unknown[]): unknown => this.#serve(operation, path, args);
    // The link's start time-out is off: it would end the link and its worker for good. `#waitForPeer` rejects only the
    // waiting calls, so the other end may still call `expose` later.
    this.link = hooks.open({ expose: { run, exposed: stopWaiting }, startTimeout: Infinity });
    this.link.closed.then(stopWaiting);
  }

  expose(exposure: Exposure): void {
    this.exposure = exposure;
    this.#isAllowed = isAllowed(exposure, this.origin);
    this.link.ref();
    if (!this.#earlyCalls) return;
    for (const resume of this.#earlyCalls) resume();
    this.#earlyCalls = undefined;
    try {
      this.link.notify.exposed();
    } catch {
      // The link has ended, so nobody is waiting for this.
    }
  }

  wrap(): void {
    this.isWrapped = true;
    this.link.ref();
  }

  run(operation: number, path: Path, args: unknown[]): Promise<unknown> {
    return (this.#peer ?? this.#waitForPeer()).run(operation, path, ...args);
  }

  release(isCollected: boolean): Promise<void> {
    const check = (): void => this.#checkIdle();
    this.isWrapped = false;
    return this.run(RELEASE, [], [isCollected]).then(check, check);
  }

  /** Rejects the calls that wait for the other end to expose. Later ones wait anew. */
  rejectWaiting(error: StrettoError): void {
    clearTimeout(this.#waitTimer);
    this.#waiting?.abort(error);
    this.#waiting = undefined;
  }

  #waitForPeer(): Owner {
    if (!this.#waiting) {
      const message = `The other end did not call expose() in ${EXPOSE_TIMEOUT} ms. Both must use stretto/comlink.`;
      const giveUp = (): void => this.rejectWaiting(new StrettoError("TIMEOUT", message));
      this.#waiting = new AbortController();
      this.#waitTimer = setTimeout(() => {
        this.#waitTimer = setTimeout(giveUp, LAST_CHANCE);
      }, EXPOSE_TIMEOUT);
    }
    return this.link.with({ signal: this.#waiting.signal });
  }

  #serve(operation: number, path: Path, args: unknown[]): unknown {
    const { exposure } = this;
    if (!exposure) return this.#serveLater(operation, path, args);
    if (!this.#isAllowed) {
      throw new StrettoError(
        "UNSUPPORTED",
        `The origin "${this.origin}" is not one of the other end's allowedOrigins.`,
      );
    }
    if (operation !== RELEASE) return perform(exposure.object, operation, path, args);
    // `args[0]` says that the last proxy was garbage collected, and not released. The app may wrap the same worker
    // again later, so the object stays exposed, unless it has a finalizer to run.
    if (args[0] && !hasFinalizer(exposure.object)) return undefined;
    this.exposure = undefined;
    this.#hooks.onRelease?.();
    this.#checkIdleAfter(0);
    return finalize(exposure.object);
  }

  async #serveLater(operation: number, path: Path, args: unknown[]): Promise<unknown> {
    const earlyCalls = this.#earlyCalls;
    if (!earlyCalls) throw releasedError();
    const job = currentJob();
    await new Promise<void>((resume) => earlyCalls.push(resume));
    job.throwIfAborted();
    return this.#serve(operation, path, args);
  }

  #checkIdle(): void {
    if (this.exposure || this.isWrapped) return;
    const { pending, running, handles } = this.link.stats();
    if (pending + running + handles === 0) this.#hooks.onIdle(this.link);
    else this.#checkIdleAfter(IDLE_INTERVAL);
  }

  #checkIdleAfter(ms: number): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => this.#checkIdle(), ms);
    this.#idleTimer.unref?.();
  }
}

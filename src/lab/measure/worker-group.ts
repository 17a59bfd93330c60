// How the worker of a method is started: its first message names the method, and brings what both ends share.
import { withTimeout } from "./clock.ts";
import { type Caller, type Method, openCaller, type Wiring } from "./methods/method.ts";
import { parentPort, portOf, startThread, type Thread } from "./threads.ts";

/** A worker's first message. A script may expect further fields. */
export interface Setup extends Pick<Wiring, "operation" | "spec" | "memory"> {
  methodName: string;
  /** Where requests come from, if not from the parent. */
  requests?: MessagePort;
}

const CLOSE_TIMEOUT = 2000;

/** The workers of one method, which fail together and end together. A group must be closed. */
export class WorkerGroup {
  /** Rejects once a worker has failed or the group is closed. Never resolves. */
  readonly failed: Promise<never>;
  readonly method: Method;
  readonly #script: URL;
  readonly #threads: Thread[] = [];
  readonly #closing = new AbortController();
  #fail: (error: Error) => void = () => {};

  /** `script` must pass `method` to `serveMethods` or `awaitSetup`. */
  constructor(script: URL, method: Method) {
    this.#script = script;
    this.method = method;
    this.failed = new Promise((_, reject) => {
      this.#fail = reject;
    });
    // A failure that nobody is waiting for is no unhandled rejection.
    this.failed.catch(() => {});
  }

  /** Aborts when the group is closed. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  /** Starts a worker. `ports` are those in `setup`, which have to be transferred. */
  start<Sent extends Omit<Setup, "methodName">>(setup: Sent, ports: MessagePort[] = []): Thread {
    this.signal.throwIfAborted();
    const thread = startThread(this.#script, this.method.name);
    this.#threads.push(thread);
    thread.failed.catch(this.#fail);
    thread.post({ ...setup, methodName: this.method.name }, ports);
    return thread;
  }

  /** Starts a worker, and opens the calling end of the method in this thread. */
  async open<Sent extends Omit<Setup, "methodName">>(setup: Sent, ports?: MessagePort[]): Promise<Caller> {
    const { operation, spec } = setup;
    const bytes = this.method.sharedBytes?.(spec);
    const memory = bytes === undefined ? undefined : new SharedArrayBuffer(bytes);
    const port = this.start({ ...setup, memory }, ports);
    return openCaller(this.method, { port, operation, spec, memory, signal: this.signal });
  }

  /** Settles as `work` does, unless a worker fails or `ms` pass first. `what` names the work in that error. */
  watch<T>(work: Promise<T>, ms: number, what: string): Promise<T> {
    return withTimeout(Promise.race([work, this.failed]), ms, what);
  }

  /** Ends the workers. Safe to call twice. */
  async close(): Promise<void> {
    this.#fail(new Error("The workers were ended."));
    this.#closing.abort();
    const ending = this.#threads.splice(0).map((thread) => thread.terminate());
    await withTimeout(Promise.all(ending), CLOSE_TIMEOUT, "Closing").catch(() => {});
  }
}

/** In a worker: calls `begin` on the first message, with the one of `methods` that it names. */
export function awaitSetup<Sent extends Setup>(
  methods: readonly Method[],
  begin: (method: Method, wiring: Wiring, setup: Sent) => void,
): void {
  const parent = parentPort();
  let isSetUp = false;
  // The listener stays, since in Node it is what keeps a worker alive whose method does not listen itself.
  parent.listen((setup: Sent) => {
    if (isSetUp) return;
    isSetUp = true;
    const { methodName, requests, operation, spec, memory } = setup;
    const method = methods.find(({ name }) => name === methodName);
    if (!method) throw new Error(`This worker has no method named "${methodName}".`);
    // This end lives as long as its worker, so nothing aborts the signal.
    const { signal } = new AbortController();
    begin(method, { port: requests ? portOf(requests) : parent, operation, spec, memory, signal }, setup);
  });
}

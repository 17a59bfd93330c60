import type { MessagePort as NodePort, Worker as NodeWorker } from "node:worker_threads";

/** Node's thread module, or nothing in a browser. Not imported, so that this file loads in both. */
const nodeThreads = globalThis.process?.getBuiltinModule?.("node:worker_threads");

/** One end of the plain message channel between a worker and its parent. */
export interface Port {
  post(message: unknown, transfer?: (ArrayBuffer | MessagePort)[]): void;
  listen<Message>(listener: (message: Message) => void): void;
  /** The engine's own object, for a library that wants it. */
  endpoint: unknown;
}

/** A worker, seen from its parent, alike in Node and browsers. */
export interface Thread extends Port {
  worker: Worker | NodeWorker;
  /** Rejects if the worker fails to load or throws. Never resolves. */
  failed: Promise<never>;
  terminate(): Promise<void>;
}

function webPort(target: Worker): Port {
  return {
    post: (message, transfer) => (transfer ? target.postMessage(message, transfer) : target.postMessage(message)),
    listen: (listener) => target.addEventListener("message", (event) => listener(event.data)),
    endpoint: target,
  };
}

function nodePort(target: NodeWorker | NodePort): Port {
  return {
    post: (message, transfer) => target.postMessage(message, transfer as ArrayBuffer[]),
    listen: (listener) => void target.on("message", listener),
    endpoint: target,
  };
}

/** One end of a MessageChannel. */
export function portOf(port: MessagePort): Port {
  if (nodeThreads) return nodePort(port as unknown as NodePort);
  port.start();
  return webPort(port as unknown as Worker);
}

/** Starts a module worker, which errors and debuggers call by `role`. */
export function startThread(script: URL, role: string): Thread {
  let fail: (error: Error) => void;
  const failed = new Promise<never>((_, reject) => {
    fail = reject;
  });
  // A failure that nobody is waiting for is no unhandled rejection.
  failed.catch(() => {});
  if (nodeThreads) {
    const worker = new nodeThreads.Worker(script, { name: role });
    worker.on("error", (cause) => fail(new Error(`The ${role} worker failed: ${cause.message}`, { cause })));
    return { ...nodePort(worker), worker, failed, terminate: async () => void (await worker.terminate()) };
  }
  const worker = new Worker(script, { type: "module", name: role });
  worker.addEventListener("error", (event) => {
    fail(new Error(`The ${role} worker failed: ${event.message ?? "its script did not load"}`));
  });
  return { ...webPort(worker), worker, failed, terminate: async () => worker.terminate() };
}

/** In a worker: the channel to its parent. */
export function parentPort(): Port {
  return nodeThreads?.parentPort ? nodePort(nodeThreads.parentPort) : webPort(self as unknown as Worker);
}

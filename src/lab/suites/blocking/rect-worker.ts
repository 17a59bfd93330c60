import { connect, type Link } from "../../../index.ts";
import type { Progress } from "../../measure/index.ts";
import { type Buffers, ELEMENTS, type PageApi, plainRect, type Rect, type WorkerApi } from "./protocol.ts";
import { serveWays } from "./ways.ts";

/** A further variant that needs shared memory and starts the worker itself. */
export interface Rival {
  name: string;
  /** Starts a module worker, and serves `rect` to it. */
  start(script: URL, rect: (element: number) => Rect): Worker;
}

/** A worker, and the elements that it asks about. */
export interface RectWorker {
  link: Link<WorkerApi>;
  buffers: Buffers;
  expected: Rect[];
}

/** What may be added to a stage. */
export interface RectWorkerOptions {
  rival?: Rival;
  onProgress?(progress: Progress): void;
  /** Ends the worker, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** Fixed in place, so that neither scrolling nor a progress display changes the right answer. */
function addElement(index: number): HTMLElement {
  const element = document.createElement("div");
  const [left, top, width, height] = [10.5, 20.25, 300.75, 40.5].map((pixels) => `${pixels * (index + 1)}px`);
  Object.assign(element.style, { position: "fixed", visibility: "hidden", left, top, width, height });
  return document.documentElement.appendChild(element);
}

/** Sets a stage for `work`, and removes it whatever happens. */
export async function withRectWorker<Result>(
  script: URL,
  { rival, onProgress, signal }: RectWorkerOptions,
  work: (stage: RectWorker) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const elements = Array.from({ length: ELEMENTS }, (_, index) => addElement(index));
  const read = (element: number): DOMRect => elements[element].getBoundingClientRect();
  const api: PageApi = { rect: (element) => plainRect(read(element)), progress: (progress) => onProgress?.(progress) };
  const ended = new AbortController();
  let worker: Worker | undefined;
  let link: Link<WorkerApi> | undefined;
  try {
    worker = rival?.start(script, api.rect) ?? new Worker(script, { type: "module" });
    const buffers = serveWays(worker, read, ended.signal);
    link = connect<WorkerApi>(worker, { expose: api });
    const aborted = new Promise<never>((_, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason), { signal: ended.signal });
    });
    await Promise.race([link.ready, aborted]);
    return await Promise.race([work({ link, buffers, expected: elements.map((_, i) => api.rect(i)) }), aborted]);
  } finally {
    await link?.close();
    worker?.terminate();
    ended.abort();
    for (const element of elements) element.remove();
  }
}

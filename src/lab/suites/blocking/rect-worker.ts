import { connect, type Link } from "../../../index.ts";
import { type MeasureOptions, startThread, unlessAborted } from "../../measure/index.ts";
import { type Buffers, ELEMENTS, type PageApi, plainRect, type Rect, type WorkerApi } from "./protocol.ts";
import { shareEndpoint, WAY_METHODS } from "./ways.ts";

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

/** A further variant, and the engine's hooks. An abort ends the worker. */
export interface RectWorkerOptions extends Pick<MeasureOptions, "onProgress" | "signal"> {
  rival?: Rival;
}

/** Fixed in place, so that neither scrolling nor a progress display changes the right answer. */
function addElement(index: number): HTMLElement {
  const element = document.createElement("div");
  const [left, top, width, height] = [10.5, 20.25, 300.75, 40.5].map((pixels) => `${pixels * (index + 1)}px`);
  Object.assign(element.style, { position: "fixed", visibility: "hidden", left, top, width, height });
  return document.documentElement.appendChild(element);
}

/** Adds the elements and starts the worker for `work`, and removes them whatever happens. */
export async function withRectWorker<Result>(
  script: URL,
  { rival, onProgress, signal }: RectWorkerOptions,
  work: (stage: RectWorker) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const elements = Array.from({ length: ELEMENTS }, (_, index) => addElement(index));
  const read = (element: number): DOMRect => elements[element].getBoundingClientRect();
  const api: PageApi = { rect: (element) => plainRect(read(element)), progress: (fraction) => onProgress?.(fraction) };
  const ended = new AbortController();
  let worker: Worker | undefined;
  let link: Link<WorkerApi> | undefined;
  try {
    worker = rival?.start(script, api.rect) ?? (startThread(script, "blocking").worker as Worker);
    const wiringOf = shareEndpoint(worker, ended.signal);
    const buffers: Buffers = {};
    for (const way of WAY_METHODS.filter(({ lack }) => !lack?.())) {
      if (way.sharedBytes) buffers[way.name] = new SharedArrayBuffer(way.sharedBytes());
      way.serve(wiringOf(way, buffers), (element) => read(element as number));
    }
    link = connect<WorkerApi>(worker, { expose: api });
    await unlessAborted(link.ready, signal);
    return await unlessAborted(work({ link, buffers, expected: elements.map((_, i) => api.rect(i)) }), signal);
  } finally {
    await link?.close();
    worker?.terminate();
    ended.abort();
    for (const element of elements) element.remove();
  }
}

import type { Measurement, MeasureOptions } from "../../measure/index.ts";
import type { Failure } from "../../results/format.ts";

/** The name of `link.sync` among the variants. */
export const STRETTO = "Stretto";

/** The five ways of the Atomics Throughput Benchmark, named `request_reply__encoding` as it names them. */
export const WAYS = [
  "port_port__structured",
  "port_sab__custom",
  "port_sab__cbor",
  "sab_sab__custom",
  "sab_sab__cbor",
] as const;

/** What `getBoundingClientRect()` gives, as plain data. */
export type Rect = Omit<DOMRectReadOnly, "toJSON">;

/** The memory of each way that has any and works here. */
export type Buffers = Record<string, SharedArrayBuffer>;

/** The engine's options that can cross to a worker. */
export type Settings = Omit<MeasureOptions, "signal" | "onProgress" | "onFailure" | "clock">;

/** What the worker is to measure. */
export interface Order {
  /** The variants that work here. */
  names: string[];
  buffers: Buffers;
  /** The right answer for each element. */
  expected: Rect[];
  settings: Settings;
}

/** What the page exposes. */
export interface PageApi {
  rect(element: number): Rect;
  progress(fraction: number): void;
}

/** What the worker exposes. */
export interface WorkerApi {
  measure(order: Order): Promise<{ measurement: Measurement; failed: Failure[] }>;
  /** Makes checked blocking calls back to back, until either limit is reached. Returns how many. */
  callRepeatedly(expected: Rect[], ms: number, maxCalls: number): number;
}

/** Requests alternate between two elements, so that a stale reply is a wrong one. */
export const ELEMENTS = 2;

/** Copies the eight fields, which a DOMRect keeps on its prototype. */
export function plainRect({ x, y, width, height, top, right, bottom, left }: Rect): Rect {
  return { x, y, width, height, top, right, bottom, left };
}

/** Throws unless all eight fields are right. Cheap enough for every call. */
export function checkRect(expected: Rect, output: unknown): void {
  const rect = output as Rect | undefined;
  if (
    rect?.x !== expected.x ||
    rect.y !== expected.y ||
    rect.width !== expected.width ||
    rect.height !== expected.height ||
    rect.top !== expected.top ||
    rect.right !== expected.right ||
    rect.bottom !== expected.bottom ||
    rect.left !== expected.left
  ) {
    throw new Error(`The rectangle ${JSON.stringify(expected)} came back as ${JSON.stringify(output)}.`);
  }
}

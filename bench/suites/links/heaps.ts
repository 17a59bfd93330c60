// Reads what the main thread and its worker hold after garbage collection.
import { realClock } from "../../../src/lab/measure/index.ts";
import type { Amount } from "../cases.ts";

interface PageMemory {
  breakdown: { bytes: number; attribution: { scope: string }[] }[];
}

/** A link to a worker that exposes `heldBytes`. Only Node needs it. */
type Probe = { call: { heldBytes(): Promise<number> } };

/** Memory counts as flat if it grows by no more than this: about one byte for each of a million calls. */
export const FLAT_BYTES = 2 ** 20;

/** Why a case that reads heaps is skipped outside V8. */
export const NO_HEAPS = "this engine lets no page measure its heap";

/**
 * Calls `collect` three times, and gives its last result. One collection is too few: finalizers, weak references and
 * dead buffers let go of their memory only in later turns of the event loop.
 */
async function collectThrice<Result>(collect: () => Result | Promise<Result>): Promise<Result> {
  for (let pass = 1; ; pass++) {
    await realClock.sleep(5);
    const result = await collect();
    if (pass === 3) return result;
  }
}

/** The bytes that this Node thread holds: its heap, and the buffers that it allocated. */
export async function heldBytes(): Promise<number> {
  const { gc } = globalThis;
  if (!gc) throw new Error("Measuring memory needs node --expose-gc.");
  await collectThrice(() => gc());
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** The bytes of both threads. Each of Chromium's readings collects garbage in both. */
export async function readHeaps(link?: Probe): Promise<{ main: number; worker: number }> {
  if (link && typeof document === "undefined") return { main: await heldBytes(), worker: await link.call.heldBytes() };
  const page = performance as unknown as { measureUserAgentSpecificMemory(): Promise<PageMemory> };
  const { breakdown } = await collectThrice(() => page.measureUserAgentSpecificMemory());
  const bytesIn = (wanted: string): number => {
    const parts = breakdown.filter(({ attribution }) => attribution.some(({ scope }) => scope === wanted));
    if (parts.length !== 1) throw new Error(`Expected the heap of one ${wanted}, but found ${parts.length}.`);
    return parts[0].bytes;
  };
  return { main: bytesIn("Window"), worker: bytesIn("DedicatedWorkerGlobalScope") };
}

/** How much each thread grows during `work`. Whatever fills caches must have run before. */
export async function growth(work: () => unknown, link?: Probe): Promise<Amount[]> {
  const before = await readHeaps(link);
  await work();
  const after = await readHeaps(link);
  return (["main", "worker"] as const).map((thread) => ({
    name: `${thread} thread's growth`,
    value: after[thread] - before[thread],
    unit: "bytes",
    limit: FLAT_BYTES,
  }));
}

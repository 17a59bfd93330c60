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

/** The bytes that this Node thread holds: its heap, and the buffers that it allocated. */
export async function heldBytes(): Promise<number> {
  if (!globalThis.gc) throw new Error("Measuring memory needs node --expose-gc.");
  // Weak references and dead buffers are let go only between turns of the event loop.
  for (let pass = 0; pass < 3; pass++) {
    await realClock.sleep(5);
    globalThis.gc();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** The bytes of both threads. Chromium counts what survives each one's next full collection. */
export async function readHeaps(link?: Probe): Promise<{ main: number; worker: number }> {
  if (link && typeof document === "undefined") return { main: await heldBytes(), worker: await link.call.heldBytes() };
  const page = performance as unknown as { measureUserAgentSpecificMemory(): Promise<PageMemory> };
  const { breakdown } = await page.measureUserAgentSpecificMemory();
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

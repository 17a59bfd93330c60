import { realClock } from "../../measure/index.ts";
import type { SuiteContext } from "../suite.ts";

/** A way to read how much memory the main thread and its workers hold together. */
export interface MemoryReader {
  /** What it counts. */
  label: string;
  /** Whether a reading may wait for the next garbage collection, which can be 20 s away or more. */
  slow: boolean;
  read(): Promise<number>;
}

type Measuring = Performance & { measureUserAgentSpecificMemory?(): Promise<{ bytes: number }> };

/** This engine's reader, if it has one. */
export function memoryReader(): MemoryReader | undefined {
  if (globalThis.process?.versions?.node)
    return { label: "Resident memory", slow: false, read: async () => process.memoryUsage.rss() };
  const measure = (performance as Measuring).measureUserAgentSpecificMemory?.bind(performance);
  return measure && { label: "JavaScript and DOM memory", slow: true, read: async () => (await measure()).bytes };
}

const PROGRESS_EVERY = 250;

/** Reads the memory, reporting progress while it waits. Rejects on an abort, and once `limit` ms have passed from now. */
export function limitedReader(
  reader: MemoryReader,
  limit: number,
  { signal, progress }: Pick<SuiteContext, "signal" | "progress">,
): () => Promise<number> {
  const start = realClock.now();
  return async () => {
    const reading = reader.read();
    for (;;) {
      const bytes = await Promise.race([reading, realClock.sleep(PROGRESS_EVERY)]);
      if (typeof bytes === "number") return bytes;
      signal.throwIfAborted();
      const fraction = (realClock.now() - start) / limit;
      if (fraction >= 1) {
        throw new Error(
          `Memory was left out: the browser reads it only at a garbage collection, and that took over ${limit / 1000} s.`,
        );
      }
      progress(fraction);
    }
  };
}

import { checkPayload, type PayloadSpec, payloadBytes, payloadSource } from "../payloads/index.ts";
import type { Trial } from "./trial.ts";
import type { Workload } from "./types.ts";

/** How much single-use payload may wait in memory for one block. */
const PREPARED_BYTES = 64 * 2 ** 20;

/** Whether no payload of this kind may be sent twice. */
export function isSingleUse(spec: PayloadSpec | undefined): boolean {
  return spec !== undefined && "randomKeys" in spec && spec.randomKeys;
}

function singleUse(spec: PayloadSpec): { atMost: number } {
  return { atMost: Math.max(1, Math.floor(PREPARED_BYTES / Math.max(1024, payloadBytes(spec)))) };
}

/** A payload goes out and must come back equal. With random keys, no run sees a key that was sent before. */
export function echoWorkload(spec: PayloadSpec, seed: number): Workload<unknown> {
  return {
    next: payloadSource(spec, seed),
    check: checkPayload,
    singleUse: isSingleUse(spec) ? singleUse(spec) : undefined,
  };
}

/** A buffer that travels again and again. */
export interface ReusedBuffer {
  buffer: ArrayBuffer;
  /** What was last sent, and should now be detached. */
  sent?: ArrayBuffer;
}

/**
 * A buffer is transferred out and back: the one sent must be detached, and the one received equal to it.
 * What comes back goes out next, because collecting a large buffer for every run would swamp the transfer.
 */
export function transferTrial(bytes: number, seed: number): Omit<Trial<ReusedBuffer>, "script" | "methods"> {
  const original = payloadSource({ kind: "buffer", bytes }, seed)() as ArrayBuffer;
  return {
    operation: "transfer",
    workload: {
      next: () => ({ buffer: original.slice(0) }),
      check({ sent, buffer }) {
        if (sent?.byteLength !== 0) throw new Error("The buffer was copied, not transferred.");
        checkPayload(original, buffer);
      },
    },
    run: (call) => async (reused) => {
      reused.sent = reused.buffer;
      reused.buffer = (await call(reused.sent)) as ArrayBuffer;
    },
  };
}

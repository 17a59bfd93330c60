import { unsupported } from "./errors.ts";
import { canBlock, lacksIsolation } from "./platform.ts";

/** What this thread can do. */
export interface Capabilities {
  /** Whether links can use shared memory here. Without it they use messages. */
  readonly sharedMemory: boolean;
  /** Whether this thread may make blocking calls and blocking waits. */
  readonly blocking: boolean;
  /** Whether the engine has `Atomics.waitAsync`. Everything works without it. */
  readonly waitAsync: boolean;
  /** Why there is no shared memory. Undefined if there is. */
  readonly reason: string | undefined;
  /** How to enable shared memory. Undefined if it works. */
  readonly fix: string | undefined;
}

/** The reason that shared memory is missing and the fix, or undefined if it works. */
export function sharedMemoryProblem(): [reason: string, fix: string] | undefined {
  if (lacksIsolation()) {
    return [
      "This page is not cross-origin isolated.",
      "Serve it and its workers over HTTPS or from localhost, with Cross-Origin-Opener-Policy: same-origin and Cross-Origin-Embedder-Policy: require-corp.",
    ];
  }
  if (typeof SharedArrayBuffer === "undefined") {
    return ["This engine has no SharedArrayBuffer.", "Enable it, or use another engine."];
  }
  return undefined;
}

/** Throws `UNSUPPORTED`, with the reason and the fix, unless shared memory works. */
export function requireSharedMemory(): void {
  const problem = sharedMemoryProblem();
  if (problem) throw unsupported(problem.join(" "));
}

/** Says whether shared memory works on this thread, and if not, why and how to enable it. */
export function capabilities(): Capabilities {
  const problem = sharedMemoryProblem();
  return {
    sharedMemory: !problem,
    blocking: !problem && canBlock(),
    waitAsync: typeof globalThis.Atomics?.waitAsync === "function",
    reason: problem?.[0],
    fix: problem?.[1],
  };
}

/** One worker for each core, up to the book's four. Pages may load this file, but only Node may call it. */
export function poolSize(): number {
  return Math.min(4, process.getBuiltinModule("node:os").availableParallelism());
}

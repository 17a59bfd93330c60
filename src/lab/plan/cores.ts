/** The logical cores of this device. */
export function coreCount(): number {
  const os = globalThis.process?.getBuiltinModule?.("node:os");
  return os?.availableParallelism() ?? (navigator.hardwareConcurrency || 1);
}

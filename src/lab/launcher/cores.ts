/** The numbers in a list of cores as Linux writes it, such as "0-2,5". */
export function parseCoreList(list: string): number[] {
  return [...list.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, from, to = from]) =>
    Array.from({ length: Number(to) - Number(from) + 1 }, (_, index) => Number(from) + index),
  );
}

/** The cores that this process may use, if taskset can hold a process to some of them. Otherwise none. */
export function pinnableCores(): number[] {
  if (globalThis.process?.platform !== "linux") return [];
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout } = spawnSync("taskset", ["-c", "-p", String(process.pid)], { encoding: "utf8" });
  return status === 0 ? parseCoreList(stdout.slice(stdout.lastIndexOf(":"))) : [];
}

/** Holds every thread of this process, and whatever it starts from now on, to some of `pinnableCores`. */
export function pinThisProcess(cores: readonly number[]): void {
  const { execFileSync } = process.getBuiltinModule("node:child_process");
  execFileSync("taskset", ["-a", "-p", "-c", cores.join(","), String(process.pid)]);
}

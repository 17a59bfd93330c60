// Times methods against each other on one workload, each with one worker.
import { unlessAborted } from "./clock.ts";
import { failureOf, measure } from "./engine.ts";
import { type Method, packingOf, type Wiring } from "./methods/method.ts";
import type { Measurement, MeasureOptions, Variant, Workload } from "./types.ts";
import { awaitSetup, WorkerGroup } from "./worker-group.ts";

/** Methods to be measured against each other. */
export interface Trial<Input> extends Pick<Wiring, "operation" | "spec"> {
  /** A worker script that passes these methods to `serveMethods`. */
  script: URL;
  methods: readonly Method[];
  workload: Workload<Input>;
  /** Turns a single call into one run, for runs of several calls. */
  run?(call: (input: unknown) => unknown): (input: Input) => unknown;
}

/** A measurement of methods, with the transport of each that had a choice. */
export interface TrialResult extends Measurement {
  transports: Record<string, string>;
}

const START_TIMEOUT = 30_000;

/** In a worker: serves whichever of `methods` the parent started it for. */
export function serveMethods(methods: readonly Method[]): void {
  awaitSetup(methods, (method, wiring) => {
    const { pack, unpack } = packingOf(method, wiring);
    const add = (pair: number[]): number => pair[0] + pair[1];
    const loop = method.serve(wiring, (request) => {
      const value = unpack(request);
      return pack(wiring.operation === "add" ? add(value as number[]) : value);
    });
    loop?.(Number.POSITIVE_INFINITY);
  });
}

/** Measures each method on a new worker of its own, and ends the workers whatever happens. */
export async function measureMethods<Input>(trial: Trial<Input>, options: MeasureOptions = {}): Promise<TrialResult> {
  const { operation, spec } = trial;
  const { signal, timeout = START_TIMEOUT } = options;
  const groups = new Map(trial.methods.map((method) => [method.name, new WorkerGroup(trial.script, method)]));
  const variants: Variant<Input>[] = [];
  const transports: Record<string, string> = {};
  const onFailure: MeasureOptions["onFailure"] =
    options.onFailure &&
    ((failure) => {
      // A worker that is stuck in a loop would take a core from the other methods.
      void groups.get(failure.name)?.close();
      options.onFailure?.(failure);
    });

  async function open(name: string, group: WorkerGroup): Promise<void> {
    const starting = group.watch(group.open({ operation, spec }), timeout, `Starting ${name}`);
    const { call, pack, unpack, transport } = await unlessAborted(starting, signal);
    if (transport) transports[name] = transport;
    // A further promise for each call would show in the times of the fastest methods, which have no packing.
    const whole = group.method.packing ? async (value: unknown) => unpack(await call(pack(value))) : call;
    variants.push({ name, run: trial.run?.(whole) ?? whole, failed: group.failed });
  }

  try {
    for (const [name, group] of groups) {
      await open(name, group).catch((error) => {
        if (!onFailure || signal?.aborted) throw error;
        onFailure(failureOf(name, error));
      });
    }
    const measuring = measure(variants, trial.workload, { ...options, onFailure });
    return { ...(await unlessAborted(measuring, signal)), transports };
  } finally {
    await Promise.all([...groups.values()].map((group) => group.close()));
  }
}

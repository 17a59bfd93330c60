// Starts the workers of one method for one pass of an entry.
import { connect, type Link } from "../../index.ts";
import type { WorkerGroup } from "../measure/index.ts";
import { METHODS } from "../plan/tests.ts";
import type { Entry } from "../plan/types.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { Pacer } from "./pacing.ts";
import {
  CONTROL_LINK,
  type DispatcherApi,
  type ResponderApi,
  type Segment,
  type SegmentResult,
  type Task,
  type TripSetup,
} from "./protocol.ts";
import { Requester } from "./requester.ts";

/** The started workers of one method. */
export interface TripWorkers {
  /** Runs one segment. A `pacer` is used only where this thread takes part. */
  run(segment: Segment, pacer?: Pacer): Promise<SegmentResult>;
  /** Set where this thread takes no part in the round trips. */
  offMain?: true;
  /** For Stretto: the transport that it chose. */
  transport?: string;
}

/** The first message to a worker. Each worker makes payloads of its own, from a seed of its own. */
function setupOf(task: Task, control: MessagePort, worker?: number): Omit<TripSetup, "methodName"> {
  const seed = worker === undefined ? task.seed : Math.imul(task.seed + worker + 1, 0x2c1b3c6d);
  return { operation: "echo", spec: task.spec, task: { ...task, seed }, control };
}

async function connectControl<Api extends object>(group: WorkerGroup, port: MessagePort): Promise<Link<Api>> {
  const link = connect<Api>(port, CONTROL_LINK);
  group.signal.addEventListener("abort", () => link.close());
  await link.ready;
  return link;
}

async function startOnMain(group: WorkerGroup, task: Task, count: number): Promise<TripWorkers> {
  const starting = Array.from({ length: count }, (_, worker) => {
    const { port1, port2 } = new MessageChannel();
    return Promise.all([group.open(setupOf(task, port2, worker), [port2]), connectControl<ResponderApi>(group, port1)]);
  });
  const started = await Promise.all(starting);
  const requesters = started.map(([caller, control]) => new Requester(caller, control));
  const dispatcher = new Dispatcher(task, requesters);
  return { run: (segment, pacer) => dispatcher.run(segment, pacer), transport: started[0][0].transport };
}

/** From worker to worker: one more worker sends the requests, in place of this thread. */
async function startOffMain(group: WorkerGroup, task: Task, count: number): Promise<TripWorkers> {
  const responders = Array.from({ length: count }, (_, worker) => {
    const [control, requests] = [new MessageChannel(), new MessageChannel()];
    group.start({ ...setupOf(task, control.port2, worker), requests: requests.port2 }, [control.port2, requests.port2]);
    return { control: control.port1, requests: requests.port1 };
  });
  const { port1, port2 } = new MessageChannel();
  group.start({ ...setupOf(task, port2), responders }, [port2, ...responders.flatMap(Object.values)]);
  const link = await connectControl<DispatcherApi>(group, port1);
  return { run: (segment) => link.call.run(segment), offMain: true };
}

/** Resolves when all the workers answer. This, and each later segment, rejects if one fails or `timeout` ms pass. */
export async function startTripWorkers(
  group: WorkerGroup,
  task: Task,
  { workerAmount, timeout }: Pick<Entry, "workerAmount" | "timeout">,
): Promise<TripWorkers> {
  const start = METHODS[task.method].offMain ? startOffMain : startOnMain;
  const workers = await group.watch(start(group, task, workerAmount), timeout, "Starting its workers");
  return { ...workers, run: (segment, pacer) => group.watch(workers.run(segment, pacer), timeout, "Its answer") };
}

// Makes each kind of pool, at its defaults but for the setting. A library is imported only when its pool is made, and
// nothing of the lab is, because the suite `pool-patterns` times that import.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import type * as tasks from "./tasks.node.ts";

type Tasks = typeof tasks;
type AnyApi = Record<string, (input: unknown) => never>;

/** Any pool, behind one interface. */
export interface OpenedPool {
  run<Name extends keyof Tasks>(task: Name, input: Parameters<Tasks[Name]>[0]): Promise<ReturnType<Tasks[Name]>>;
  close(): Promise<unknown>;
}

/** How to set a pool up. */
export interface Setting {
  size: number;
  /** Whether the task `urgent` is to go first, by whatever means each pool has. */
  priorities?: boolean;
  /** For the app patterns, whose first call does not wait for the workers to be ready. */
  cold?: boolean;
}

/** The workers in each pool, unless a case says otherwise: one for each core, up to the book's four. */
export const SIZE: number = Math.min(4, availableParallelism());

const fileOf = (name: string): string => fileURLToPath(new URL(`./${name}.js`, import.meta.url));

/** A queue that puts urgent tasks first, for the pools that take priorities that way. It fits all three. */
class UrgentFirst<Task extends { name?: string; method?: string }> {
  readonly #lists: Task[][] = [[], []];

  get size(): number {
    return this.#lists[0].length + this.#lists[1].length;
  }

  push(task: Task): void {
    this.#lists[(task.name ?? task.method) === "urgent" ? 0 : 1].push(task);
  }

  shift(): Task | null {
    return this.#lists[0].shift() ?? this.#lists[1].shift() ?? null;
  }

  remove(task: Task): void {
    for (const list of this.#lists) if (list.includes(task)) list.splice(list.indexOf(task), 1);
  }

  forWorkerpool(): object {
    return {
      push: (task: Task) => this.push(task),
      pop: () => this.shift() ?? undefined,
      size: () => this.size,
      contains: (task: Task) => this.#lists.some((list) => list.includes(task)),
      clear: () => {
        for (const list of this.#lists) list.length = 0;
      },
    };
  }
}

async function openStretto({ size, priorities, cold }: Setting): Promise<OpenedPool> {
  const { createPool } = await import("stretto");
  const file = fileOf(priorities ? "preemptible-worker.compiled" : "stretto-worker.node");
  const pool = createPool<AnyApi>(() => new Worker(file), { size });
  if (!cold) await pool.ready;
  const first = priorities ? pool.with({ priority: 1 }) : pool.call;
  return {
    run: (task, input) => (task === "urgent" ? first : pool.call)[task](input),
    close: () => pool.close({ force: true }),
  };
}

async function openLink(): Promise<OpenedPool> {
  const { connect } = await import("stretto");
  const link = connect<AnyApi>(new Worker(fileOf("stretto-worker.node")));
  await link.ready;
  return { run: (task, input) => link.call[task](input), close: () => link.close() };
}

/** Tinypool is a fork of piscina, and is used in the same way. */
function openPiscinaLike(
  Pool: typeof import("piscina").Piscina | typeof import("tinypool").Tinypool,
  { size, priorities }: Setting,
): OpenedPool {
  const queue: object = priorities ? { taskQueue: new UrgentFirst() } : {};
  const pool = new Pool({ filename: fileOf("tasks.node"), minThreads: size, maxThreads: size, ...queue });
  return { run: (name, input) => pool.run(input, { name }) as never, close: () => pool.destroy() };
}

async function openWorkerpool({ size, priorities }: Setting): Promise<OpenedPool> {
  const { default: workerpool } = await import("workerpool");
  const pool = workerpool.pool(fileOf("workerpool-worker.node"), {
    minWorkers: size,
    maxWorkers: size,
    workerType: "thread",
    queueStrategy: priorities ? (new UrgentFirst().forWorkerpool() as never) : "fifo",
  });
  return { run: (task, input) => pool.exec(task, [input]) as never, close: async () => pool.terminate(true) };
}

async function openPoolifier({ size, cold }: Setting, withQueue: boolean): Promise<OpenedPool> {
  const { FixedThreadPool, PoolEvents } = await import("poolifier");
  const queue = {
    enableTasksQueue: true,
    // With the queue on, the default strategy leaves all but one worker idle for long stretches.
    workerChoiceStrategy: "ROUND_ROBIN",
    // With stealing on, the patterns' call that follows a burst stays queued for ever.
    ...(cold && { tasksQueueOptions: { taskStealing: false, tasksStealingOnBackPressure: false } }),
  } as const;
  const options = { ...(withQueue && queue), workerOptions: { argv: cold ? [] : ["priorities"] } };
  const pool = new FixedThreadPool<unknown, never>(size, fileOf("poolifier-worker.node"), options);
  if (!cold && pool.emitter && !pool.info.ready) await once(pool.emitter, PoolEvents.ready);
  return { run: (task, input) => pool.execute(input, task), close: () => pool.destroy() };
}

/** How to make each contender, by its name. */
export const POOLS: Readonly<Record<string, (setting: Setting) => Promise<OpenedPool>>> = {
  stretto: openStretto,
  "plain link": openLink,
  piscina: async (setting) => openPiscinaLike((await import("piscina")).Piscina, setting),
  tinypool: async (setting) => openPiscinaLike((await import("tinypool")).Tinypool, setting),
  workerpool: openWorkerpool,
  // Poolifier's queue is off by default. That is faster for some work, but priorities and stealing need it.
  poolifier: (setting) => openPoolifier(setting, false),
  "poolifier+queue": (setting) => openPoolifier(setting, true),
};

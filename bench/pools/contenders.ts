import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { Piscina } from "piscina";
import { FixedThreadPool, PoolEvents } from "poolifier";
import { Tinypool } from "tinypool";
import workerpool from "workerpool";
import { connect, createPool } from "../../src/index.ts";
import { realClock } from "../../src/lab/measure/index.ts";
import type { Targets } from "../timings.ts";
import { poolSize } from "./size.ts";
import type * as work from "./work.ts";

type Tasks = typeof work;

/** Any pool, behind one interface. */
export interface AnyPool {
  name: string;
  run<Name extends keyof Tasks>(task: Name, input: Parameters<Tasks[Name]>[0]): Promise<ReturnType<Tasks[Name]>>;
  close(): Promise<unknown>;
}

/** How to set the pools up. */
export interface Setting {
  size: number;
  /** Whether the task `urgent` is to go first, by whatever means each pool has. */
  priorities?: boolean;
  /** Sets Stretto's pool beside a plain link to the same script, in place of the other pools. */
  besideLink?: boolean;
}

/** The workers in each pool, unless a case says otherwise. */
export const SIZE: number = poolSize();

/** A pool that has lost a task may never close, and must not hide the error that names it (ms). */
const CLOSE_PATIENCE = 3000;

const fileOf = (name: string): string => fileURLToPath(new URL(`./${name}.mjs`, import.meta.url));

/** Two lanes, for the pools that take priorities through a queue of the user's. It fits all three interfaces. */
class UrgentFirst<Task extends { name?: string; method?: string }> {
  readonly #lanes: Task[][] = [[], []];

  get size(): number {
    return this.#lanes[0].length + this.#lanes[1].length;
  }

  push(task: Task): void {
    this.#lanes[(task.name ?? task.method) === "urgent" ? 0 : 1].push(task);
  }

  shift(): Task | null {
    return this.#lanes[0].shift() ?? this.#lanes[1].shift() ?? null;
  }

  remove(task: Task): void {
    for (const lane of this.#lanes) if (lane.includes(task)) lane.splice(lane.indexOf(task), 1);
  }

  forWorkerpool(): object {
    return {
      push: (task: Task) => this.push(task),
      pop: () => this.shift() ?? undefined,
      size: () => this.size,
      contains: (task: Task) => this.#lanes.some((lane) => lane.includes(task)),
      clear: () => {
        for (const lane of this.#lanes) lane.length = 0;
      },
    };
  }
}

async function openStretto({ size, priorities }: Setting): Promise<AnyPool> {
  const file = fileOf(priorities ? "preemptible-worker" : "stretto-worker");
  const pool = createPool<Record<string, (input: unknown) => never>>(() => new Worker(file), { size });
  await pool.ready;
  const first = pool.with({ priority: 1 });
  return {
    name: "stretto",
    run: (task, input) => (task === "urgent" ? first : pool.call)[task](input),
    close: () => pool.close({ force: true }),
  };
}

async function openLink(): Promise<AnyPool> {
  const link = connect<Record<string, (input: unknown) => never>>(new Worker(fileOf("stretto-worker")));
  await link.ready;
  return { name: "plain link", run: (task, input) => link.call[task](input), close: () => link.close() };
}

function threadOptions({ size, priorities }: Setting): object {
  const options = { filename: fileOf("work"), minThreads: size, maxThreads: size };
  return priorities ? { ...options, taskQueue: new UrgentFirst() } : options;
}

async function openPiscina(setting: Setting): Promise<AnyPool> {
  const pool = new Piscina(threadOptions(setting));
  return { name: "piscina", run: (name, input) => pool.run(input, { name }), close: () => pool.destroy() };
}

async function openTinypool(setting: Setting): Promise<AnyPool> {
  const pool = new Tinypool(threadOptions(setting));
  return { name: "tinypool", run: (name, input) => pool.run(input, { name }), close: () => pool.destroy() };
}

async function openWorkerpool({ size, priorities }: Setting): Promise<AnyPool> {
  const pool = workerpool.pool(fileOf("workerpool-worker"), {
    minWorkers: size,
    maxWorkers: size,
    workerType: "thread",
    queueStrategy: priorities ? (new UrgentFirst().forWorkerpool() as never) : "fifo",
  });
  return {
    name: "workerpool",
    run: (task, input) => pool.exec(task, [input]) as never,
    close: async () => pool.terminate(true),
  };
}

async function openPoolifier({ size }: Setting, enableTasksQueue: boolean): Promise<AnyPool> {
  // With the queue on, the default strategy leaves all but one worker idle for long stretches.
  const options = enableTasksQueue ? ({ enableTasksQueue, workerChoiceStrategy: "ROUND_ROBIN" } as const) : {};
  const pool = new FixedThreadPool<unknown, never>(size, fileOf("poolifier-worker"), options);
  if (pool.emitter && !pool.info.ready) await once(pool.emitter, PoolEvents.ready);
  return {
    name: enableTasksQueue ? "poolifier+queue" : "poolifier",
    run: (task, input) => pool.execute(input, task),
    close: () => pool.destroy(),
  };
}

function rivalsFor({ size, besideLink }: Setting): ((setting: Setting) => Promise<AnyPool>)[] {
  if (besideLink) return [openLink];
  // Poolifier's queue is off by default. That is faster for some work, but priorities and stealing need it.
  const rivals = [openPiscina, openTinypool, openWorkerpool, (setting: Setting) => openPoolifier(setting, false)];
  // With 8 workers and 1,000 tasks in flight, its queue stalls with most of them unanswered.
  return size <= SIZE ? [...rivals, (setting) => openPoolifier(setting, true)] : rivals;
}

/** Starts every pool, Stretto's first, and closes them after `use`. */
export async function withPools<Result>(setting: Setting, use: (pools: AnyPool[]) => Promise<Result>): Promise<Result> {
  const pools: AnyPool[] = [];
  try {
    for (const open of [openStretto, ...rivalsFor(setting)]) pools.push(await open(setting));
    return await use(pools);
  } finally {
    await Promise.all(pools.map((pool) => Promise.race([pool.close(), realClock.sleep(CLOSE_PATIENCE)])));
  }
}

/** The same target against every rival, and so against the best of them. */
export function againstAll(pools: readonly AnyPool[], target: number): Targets {
  return Object.fromEntries(pools.slice(1).map(({ name }) => [name, target]));
}

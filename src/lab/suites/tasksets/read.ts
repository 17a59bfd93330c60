import { readJson } from "../../payloads/json.ts";
import { type Task, type TaskSet, utilisationOf } from "./generate.ts";

/** The bounds of a task-set file. Times are in ms. */
export const LIMITS = {
  bytes: 2 ** 24,
  sets: 10_000,
  tasks: 100,
  period: 60_000,
  wcet: 10_000,
  utilisation: 2,
} as const;

/** A task-set file that is refused. The message names the set, the task and the field. */
export class TaskSetError extends Error {
  override name = "TaskSetError";
}

function quote(value: unknown): string {
  return JSON.stringify(value).slice(0, 40);
}

/** A field's value, whatever the case of its name. */
function fieldOf(holder: unknown, name: string): unknown {
  return Object.entries(Object(holder)).find(([key]) => key.trim().toLowerCase() === name)?.[1];
}

function readTime(task: unknown, name: "wcet" | "period", least: number, where: string): number {
  const value = fieldOf(task, name);
  if (value === undefined) throw new TaskSetError(`${where} has no "${name}". Write {"wcet": 3, "period": 50}, in ms.`);
  if (typeof value === "number" && value >= least && value <= LIMITS[name]) return value;
  throw new TaskSetError(
    `${where}: "${name}" must be a number from ${least} to ${LIMITS[name]} ms, not ${quote(value)}.`,
  );
}

function readTask(input: unknown, where: string): Task {
  const wcet = readTime(input, "wcet", 0, where);
  const period = readTime(input, "period", 1, where);
  if (wcet > period) throw new TaskSetError(`${where}: "wcet" (${wcet}) is longer than "period" (${period}).`);
  const deadline = fieldOf(input, "deadline") ?? period;
  if (deadline !== period) {
    throw new TaskSetError(`${where}: "deadline" must equal "period" (${period}), not ${quote(deadline)}.`);
  }
  return { wcet, period };
}

function readSet(input: unknown, index: number): TaskSet {
  const where = `Set ${index + 1}`;
  const list = fieldOf(input, "tasks");
  if (!Array.isArray(list)) throw new TaskSetError(`${where} needs a list "tasks", and is ${quote(input)}.`);
  if (list.length === 0 || list.length > LIMITS.tasks) {
    throw new TaskSetError(`${where} must have from 1 to ${LIMITS.tasks} tasks, not ${list.length}.`);
  }
  const tasks = list.map((task, place) => readTask(task, `${where}, task ${place + 1}`));
  const utilisation = utilisationOf(tasks);
  if (utilisation > LIMITS.utilisation) {
    throw new TaskSetError(`${where} has utilisation ${utilisation.toFixed(2)}; the limit is ${LIMITS.utilisation}.`);
  }
  return tasks;
}

/**
 * Reads `[{"tasks": [{"wcet": 3, "period": 50}, ...]}, ...]`, or one such set, from text or the bytes of a UTF-8 or
 * UTF-16 file. Utilisations that the file states are not used: they follow from the times. Throws a `TaskSetError`.
 */
export function parseTaskSets(source: string | Uint8Array): TaskSet[] {
  if (source.length > LIMITS.bytes) throw new TaskSetError(`The task sets exceed ${LIMITS.bytes / 2 ** 20} MiB.`);
  let value: unknown;
  try {
    value = readJson(source).value;
  } catch (cause) {
    throw new TaskSetError(`The task sets cannot be read: ${(cause as Error).message}.`, { cause });
  }
  const sets: unknown[] = Array.isArray(value) ? value : [value];
  if (sets.length === 0 || sets.length > LIMITS.sets) {
    throw new TaskSetError(`There must be from 1 to ${LIMITS.sets} task sets, not ${sets.length}.`);
  }
  return sets.map(readSet);
}

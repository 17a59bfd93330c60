// Plans on disk. Node only.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { formatBytes } from "../payloads/index.ts";
import { readJsonPayload } from "../payloads/json-file.ts";
import { causeOf, readUserFile } from "../payloads/user-file.ts";
import { parseTaskSets, LIMITS as TASK_LIMITS } from "../suites/tasksets/read.ts";
import { builtInPlan } from "./built-in.ts";
import { LIMITS } from "./fields.ts";
import { parsePlan, readPlan } from "./parse.ts";
import { type Entry, PlanError } from "./types.ts";

/** Fills in the text of each entry's `payloadFile`, and checks the limits that depend on it. */
function withPayloadFiles(plan: Entry[], folder: string): Entry[] {
  const texts = new Map<string, string>();
  const filled = plan.map((entry, index) => {
    if (!entry.payloadFile || entry.payloadJson) return entry;
    const path = resolve(folder, entry.payloadFile);
    try {
      if (!texts.has(path)) texts.set(path, readJsonPayload(path).text);
    } catch (cause) {
      throw new PlanError(`Entry ${index + 1}: "payloadFile": ${(cause as Error).message}`, { cause });
    }
    return { ...entry, payloadJson: texts.get(path) };
  });
  return texts.size > 0 ? readPlan(filled) : plan;
}

/** A plan with an entry for each set of a task-set file. Throws a `PlanError`. */
export function loadTaskSets(path: string): Entry[] {
  try {
    const sets = parseTaskSets(readUserFile(path, TASK_LIMITS.bytes));
    return readPlan(
      sets.map((tasks, index) => ({ test: "tasksets", seed: index + 1, taskSet: JSON.stringify({ tasks }) })),
    );
  } catch (cause) {
    throw new PlanError(`${path}: ${causeOf(cause).replace(/\.?$/, ".")}`, { cause });
  }
}

/** Reads a plan file, or else gives the built-in plan of that name. Throws a `PlanError`. */
export function loadPlan(fileOrName: string): Entry[] {
  if (!existsSync(fileOrName) || statSync(fileOrName).isDirectory()) {
    const isPath = /[/\\]|(?<!testplan)\.\w+$/i.test(fileOrName);
    if (!isPath) return builtInPlan(fileOrName);
    throw new PlanError(`${fileOrName}: ${existsSync(fileOrName) ? "it is a folder" : "there is no such file"}.`);
  }
  try {
    if (statSync(fileOrName).size > LIMITS.planBytes)
      throw new Error(`it is larger than ${formatBytes(LIMITS.planBytes)}.`);
    return withPayloadFiles(parsePlan(readFileSync(fileOrName)), dirname(fileOrName));
  } catch (cause) {
    throw new PlanError(`${fileOrName}: ${(cause as Error).message}`, { cause });
  }
}

import { formatBytes, payloadBytes, validatePayload } from "../payloads/index.ts";
import { readJson } from "../payloads/json.ts";
import { parseTaskSets } from "../suites/tasksets/read.ts";
import { defaultsOf, FIELDS, type Field, LIMITS, usesField } from "./fields.ts";
import { matchName, nearestName, quote } from "./names.ts";
import { payloadOf } from "./payload.ts";
import { ROUND_TRIP, TRIP_TESTS } from "./tests.ts";
import { type Entry, PlanError } from "./types.ts";
import { readValue } from "./values.ts";

/** The thesis's own examples use this name too. */
const ALIASES: Readonly<Record<string, keyof Entry>> = { randomDispatchOrder: "workerRandomDispatch" };
const FIELD_NAMES = [...FIELDS.map(({ name }) => name), ...Object.keys(ALIASES)];

/** The slowest schedule. Anything slower would look like a hang. */
const MIN_RATE = 1;

function fieldNamed(key: string): Field {
  const name = matchName(key, FIELD_NAMES);
  const field = name && FIELDS.find((candidate) => candidate.name === (ALIASES[name] ?? name));
  if (field) return field;
  throw new PlanError(`there is no field ${quote(key)}. Did you mean "${nearestName(key, FIELD_NAMES)}"?`);
}

function readFields(input: unknown): Partial<Entry> {
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw new PlanError(`it must be an object such as {"test": "postMessageLatency"}, not ${quote(input)}.`);
  }
  const given: Record<string, unknown> = {};
  for (const [key, raw] of Object.entries(input)) {
    const field = fieldNamed(key);
    // A suite's entry, once filled in, lists no methods, and must read back as it is.
    if (field.name === "methods" && isSuiteEntry(input, raw)) continue;
    // A null number is refused below: it is what JSON makes of NaN, and a default would hide that.
    if (raw === undefined || (raw === null && field.type === "text")) continue;
    const value = readValue(field, raw);
    if (field.name in given && String(given[field.name]) !== String(value)) {
      throw new PlanError(`"${field.name}" is given twice, with different values.`);
    }
    given[field.name] = value;
  }
  return given;
}

function isSuiteEntry(input: object, methods: unknown): boolean {
  return Array.isArray(methods) && methods.length === 0 && !matchName(`${Reflect.get(input, "test")}`, TRIP_TESTS);
}

function checkPayloadOf(entry: Entry): void {
  const spec = payloadOf(entry);
  if (!spec) return;
  if (spec.kind === "json" && !entry.payloadFile && !entry.payloadJson) {
    throw new PlanError('the payload "json" needs "payloadFile" or "payloadJson".');
  }
  const fields = FIELDS.filter((field) => field.payloads && field.type !== "boolean" && usesField(entry, field));
  const names = fields.map(({ name }) => `"${name}"`).join(", ");
  try {
    validatePayload(spec);
    // Pasted text may start with a byte-order mark, which the workers' `JSON.parse` would refuse.
    if (spec.kind === "json" && spec.text) entry.payloadJson = readJson(spec.text).text;
  } catch (cause) {
    throw new PlanError(`check ${names}: ${(cause as Error).message}`, { cause });
  }
  const bytes = payloadBytes(spec) * entry.workerAmount * entry.methods.length;
  if (bytes > LIMITS.bytesInFlight) {
    const sizes = `${formatBytes(bytes)}; the limit is ${formatBytes(LIMITS.bytesInFlight)}`;
    throw new PlanError(`the payload (${names}) times "workerAmount" and "methods" is ${sizes}.`);
  }
}

function checkTaskSet({ taskSet }: Entry): void {
  try {
    if (taskSet && parseTaskSets(taskSet).length > 1) throw new Error("it must hold one set.");
  } catch (cause) {
    throw new PlanError(`check "taskSet": ${(cause as Error).message}`, { cause });
  }
}

function checkLimits(entry: Entry): void {
  const threads = entry.workerAmount * entry.methods.length;
  if (threads > LIMITS.threads) {
    throw new PlanError(`"workerAmount" times "methods" is ${threads} workers; the limit is ${LIMITS.threads}.`);
  }
  const rows = threads * entry.runs * (entry.repeats + 1);
  if (rows > LIMITS.rows) {
    throw new PlanError(
      `"runs", "repeats", "workerAmount" and "methods" make ${rows} rows; the limit is ${LIMITS.rows}.`,
    );
  }
  if (entry.rate > 0 && entry.rate < MIN_RATE) {
    throw new PlanError(`"rate" must be 0, or at least ${MIN_RATE}, not ${entry.rate}.`);
  }
}

function readEntry(input: unknown): Entry {
  const given = readFields(input);
  if (!given.test) throw new PlanError('it has no "test".');
  const defaults = defaultsOf(given.test);
  if (given.payloadFile || given.payloadJson) {
    if (given.test !== ROUND_TRIP || (given.payload ?? "json") !== "json") {
      throw new PlanError(`"payloadFile" and "payloadJson" need the test "${ROUND_TRIP}" and the payload "json".`);
    }
    given.payload = "json";
  }
  const entry = { ...defaults, ...given };
  if (entry.test !== ROUND_TRIP && entry.payload !== defaults.payload) {
    throw new PlanError(`"payload" is fixed in the test "${entry.test}". Use the test "${ROUND_TRIP}" to choose one.`);
  }
  checkLimits(entry);
  checkPayloadOf(entry);
  checkTaskSet(entry);
  return entry;
}

/** Checks one entry or a list of them, and fills in the defaults. Throws a `PlanError` at the first fault. */
export function readPlan(value: unknown): Entry[] {
  const inputs: unknown[] = Array.isArray(value) ? value : [value];
  if (inputs.length === 0 || inputs.length > LIMITS.entries) {
    throw new PlanError(`A plan must have from 1 to ${LIMITS.entries} entries, not ${inputs.length}.`);
  }
  return inputs.map((input, index) => {
    try {
      return readEntry(input);
    } catch (cause) {
      if (!(cause instanceof PlanError)) throw cause;
      throw new PlanError(`Entry ${index + 1}: ${cause.message}`, { cause });
    }
  });
}

/** Reads a plan from JSON, as text or as the bytes of a UTF-8 or UTF-16 file. Throws a `PlanError`. */
export function parsePlan(source: string | Uint8Array): Entry[] {
  if (source.length > LIMITS.planBytes)
    throw new PlanError(`The plan is larger than ${formatBytes(LIMITS.planBytes)}.`);
  let value: unknown;
  try {
    value = readJson(source).value;
  } catch (cause) {
    throw new PlanError(`The plan cannot be read: ${(cause as Error).message}.`, { cause });
  }
  return readPlan(value);
}

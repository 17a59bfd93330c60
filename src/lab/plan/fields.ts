import { SUITES } from "../suites/index.ts";
import { coreCount } from "./cores.ts";
import { METHOD_NAMES, ROUND_TRIP, THESIS_TESTS, TRIP_TESTS } from "./tests.ts";
import type { Entry, PayloadKind } from "./types.ts";

/** A field of an entry: enough to check it, and to make a form of it. */
export interface Field {
  name: keyof Entry;
  label: string;
  about: string;
  /** "choices" is a list of them. */
  type: "integer" | "number" | "boolean" | "choice" | "choices" | "text";
  min?: number;
  max?: number;
  choices?: readonly string[];
  /** The tests that use it. The others accept it, and ignore it. */
  tests: readonly string[];
  /** If set, it is used only with these payloads. */
  payloads?: readonly PayloadKind[];
}

/** The bounds of a plan, beyond those of single fields. */
export const LIMITS = {
  planBytes: 32 * 2 ** 20,
  entries: 10_000,
  /** In all CSV files of one entry. */
  rows: 2_000_000,
  /** Workers times methods. */
  threads: 256,
  /** A payload's size, times workers, times methods. */
  bytesInFlight: 2 ** 30,
} as const;

/** Every test: the thesis's, `roundTrip`, and the suites that measure in their own way. */
export const TEST_NAMES: readonly string[] = [
  ...TRIP_TESTS,
  ...SUITES.filter((suite) => suite.measure).map((suite) => suite.name),
];

const PAYLOAD_KINDS: readonly PayloadKind[] = [
  "none",
  "number",
  "record",
  "records",
  "string",
  "buffer",
  "float-array",
  "float64-array",
  "float-object",
  "nested-object",
  "json",
];

type Shape = Omit<Field, "name" | "label" | "about" | "tests"> & Partial<Pick<Field, "tests">>;

function field(name: keyof Entry, label: string, about: string, shape: Shape): Field {
  const carries = (test: string): boolean =>
    test === ROUND_TRIP || (shape.payloads?.includes(THESIS_TESTS[test].payload) ?? true);
  return { name, label, about, tests: TRIP_TESTS.filter(carries), ...shape };
}

const integer = (min: number, max: number, ...payloads: PayloadKind[]): Shape => ({
  type: "integer",
  min,
  max,
  payloads: payloads.length > 0 ? payloads : undefined,
});
const everyTest = (shape: Shape): Shape => ({ ...shape, tests: TEST_NAMES });
const FLAG: Shape = { type: "boolean" };
const OWN: Shape = { type: "text", payloads: ["json"] };
const KEYED: PayloadKind[] = ["float-object", "nested-object"];
const FLOATS: PayloadKind[] = ["float-array", "float64-array", "float-object"];
const HOUR = 3_600_000;

/** Every field, in the order of a form. `defaultsOf` gives their defaults, some of which depend on the test. */
export const FIELDS: readonly Field[] = [
  field("test", "Test", "What to measure.", everyTest({ type: "choice", choices: TEST_NAMES })),
  field("repeats", "Repeats", "Passes after the first, each with new workers.", integer(0, 1000)),
  field("workerAmount", "Workers", "Workers for each method.", integer(1, LIMITS.threads)),
  field("runs", "Runs", "Round trips for each worker in each pass.", integer(1, LIMITS.rows)),
  field("workerRandomDispatch", "Shuffled dispatch", "Sends to the workers in a new order in each run.", FLAG),
  field("payload", "Payload", "The kind of value.", { type: "choice", choices: PAYLOAD_KINDS, tests: [ROUND_TRIP] }),
  field("payloadSize", "Size in bytes", "Of the string or buffer.", integer(0, 2 ** 28, "string", "buffer")),
  field("floatAmount", "Floats", "Numbers in the array or object.", integer(0, 5_000_000, ...FLOATS)),
  field("recordAmount", "Records", "Five-field records in the array.", integer(0, 1_000_000, "records")),
  field("breadth", "Breadth", "Keys at each level.", integer(1, 1_000_000, "nested-object")),
  field("depth", "Depth", "Levels of nesting.", integer(1, 500, "nested-object")),
  field("digits", "Digits", "Hex digits in each key and leaf.", integer(1, 65_536, ...KEYED)),
  field("randomKeys", "Random keys", "New keys in each payload, or the same ones.", { ...FLAG, payloads: KEYED }),
  field("payloadFile", "Payload file", "A JSON file to send, relative to the plan.", OWN),
  field("payloadJson", "Payload text", "The JSON text to send, in place of reading a file.", OWN),
  field("taskSet", "Task set", 'As {"tasks": [{"wcet": 3, "period": 50}]}, in ms. If empty, the seed makes one.', {
    type: "text",
    tests: ["tasksets"],
  }),
  field("methods", "Methods", "They take turns. One may be listed twice.", { type: "choices", choices: METHOD_NAMES }),
  field("timing", "Timing", "Transport leaves out encoding and decoding; end-to-end counts them.", {
    type: "choice",
    choices: ["transport", "end-to-end"],
  }),
  field("barrier", "Barrier", "Waits for all workers after each run.", FLAG),
  field("rate", "Runs per second", "Sends on a schedule, and counts from the intended time. 0 sends at once.", {
    type: "number",
    min: 0,
    max: 1_000_000,
  }),
  field("seed", "Seed", "Decides payloads and orders.", everyTest(integer(0, 2 ** 32 - 1))),
  field("warmUp", "Warm-up in ms", "For each method in each pass.", integer(0, HOUR)),
  field("timeBox", "Time box in ms", "Stops measuring after about this long. 0 is none.", everyTest(integer(0, HOUR))),
  field("timeout", "Time-out in ms", "Gives up after this long with no progress.", everyTest(integer(100, HOUR))),
  field("visualizeResults", "Plot the runs", "On the page.", everyTest(FLAG)),
  field("download", "Download the results", "On the page.", everyTest(FLAG)),
  field("csvEndpoint", "Upload to", "On the page: a URL to PUT the files below.", everyTest({ type: "text" })),
];

/** Whether a field has any effect on an entry. */
export function usesField({ test, payload }: Pick<Entry, "test" | "payload">, { tests, payloads }: Field): boolean {
  return tests.includes(test) && (payloads?.includes(payload) ?? true);
}

/** The entry that a test's name alone stands for. */
export function defaultsOf(test: string): Entry {
  const thesis = Object.hasOwn(THESIS_TESTS, test) ? THESIS_TESTS[test] : undefined;
  return {
    test,
    repeats: 0,
    workerAmount: thesis ? Math.max(1, Math.floor(coreCount() / 2)) : 1,
    runs: thesis ? 10 : 600,
    workerRandomDispatch: false,
    payload: thesis?.payload ?? (test === ROUND_TRIP ? "record" : "none"),
    payloadSize: 1024,
    floatAmount: 100,
    recordAmount: 100,
    breadth: 1,
    depth: 1,
    digits: 16,
    randomKeys: true,
    payloadFile: "",
    payloadJson: "",
    taskSet: "",
    methods: thesis ? [thesis.method] : test === ROUND_TRIP ? [...METHOD_NAMES] : [],
    timing: thesis ? "transport" : "end-to-end",
    barrier: thesis?.barrier ?? true,
    rate: 0,
    seed: 1,
    warmUp: 100,
    timeBox: 0,
    timeout: 30_000,
    visualizeResults: true,
    download: false,
    csvEndpoint: "",
  };
}

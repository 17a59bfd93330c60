import { echoWorkload, transferTrial } from "../../../src/lab/measure/index.ts";
import { describePayload, formatBytes, type PayloadSpec } from "../../../src/lab/payloads/index.ts";
import { birpcMethod, comlinkMethod, postMessageMethod, strettoMethod } from "../../methods/index.ts";
import type { Case, Suite, Targets } from "../cases.ts";
import { race } from "./race.ts";

const methods = [strettoMethod, postMessageMethod];
const KIB = 1024;
const MIB = 1024 * KIB;
const TIME_BOX = 450;

/** Never over 1.15 times postMessage's time. */
const LEAST_SPEED_UP = 1 / 1.15;

// A spread of the sizes in worker-bench's blob, float and object plans, always with the smallest and the largest.
const BLOB_BYTES = [10, KIB, 100 * KIB, MIB, 10 * MIB];
const TRANSFER_BYTES = [10, 100 * KIB, 10 * MIB];
const FLOAT_COUNTS = [10, 1000, 100_000];
const NESTINGS = [
  { breadth: 1, depth: 1 },
  { breadth: 2, depth: 6 },
  { breadth: 6, depth: 4 },
  { breadth: 6, depth: 6 },
];

function echo(spec: PayloadSpec): Case {
  return {
    name: describePayload(spec),
    measure(context) {
      const mebibyteInChromium = context.engine === "chromium" && spec.kind === "buffer" && spec.bytes === MIB;
      const workload = echoWorkload(spec, context.entry.seed);
      const targets = { postMessage: mebibyteInChromium ? 3 : LEAST_SPEED_UP };
      return race(context, { methods, operation: "echo", workload }, TIME_BOX, targets);
    },
  };
}

function transferred(bytes: number): Case {
  return {
    name: `transferred buffer, ${formatBytes(bytes)}`,
    measure(context) {
      const trial = { methods, ...transferTrial(bytes, context.entry.seed) };
      return race(context, trial, TIME_BOX, { postMessage: LEAST_SPEED_UP });
    },
  };
}

/** Every kind of payload in the thesis. */
export const payloads: Suite = {
  name: "payloads",
  about: "blobs, floats and nested objects, there and back",
  cases: [
    ...BLOB_BYTES.map((bytes) => echo({ kind: "string", bytes })),
    ...BLOB_BYTES.map((bytes) => echo({ kind: "buffer", bytes })),
    ...TRANSFER_BYTES.map(transferred),
    ...FLOAT_COUNTS.map((count) => echo({ kind: "float-array", count })),
    ...FLOAT_COUNTS.map((count) => echo({ kind: "float64-array", count })),
    ...[false, true].flatMap((randomKeys) => [
      ...FLOAT_COUNTS.map((count) => echo({ kind: "float-object", count, randomKeys })),
      ...NESTINGS.map((nesting) => echo({ kind: "nested-object", ...nesting, randomKeys })),
    ]),
  ],
};

function besidePeers(spec: PayloadSpec, targets: Targets): Case {
  const trial = { methods: [...methods, comlinkMethod, birpcMethod], operation: "echo" } as const;
  return {
    name: describePayload(spec),
    measure: (context) => race(context, { ...trial, workload: echoWorkload(spec, context.entry.seed) }, 1500, targets),
  };
}

/** The data that apps mostly send. */
export const records: Suite = {
  name: "records",
  about: "five-field records, there and back",
  cases: [besidePeers({ kind: "record" }, {}), besidePeers({ kind: "records", count: 1000 }, { postMessage: 3 })],
};

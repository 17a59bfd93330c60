import { ROUND_TRIP } from "../../plan/tests.ts";
import type { Entry, EntryInput } from "../../plan/types.ts";
import type { Suite } from "../suite.ts";

const PAYLOADS: Partial<Entry>[] = [
  { payload: "number" },
  { payload: "record" },
  { payload: "records", recordAmount: 1000 },
  { payload: "string", payloadSize: 1024 },
  { payload: "string", payloadSize: 2 ** 20 },
  { payload: "buffer", payloadSize: 1024 },
  { payload: "buffer", payloadSize: 2 ** 20 },
  { payload: "float-array", floatAmount: 10_000 },
  { payload: "float64-array", floatAmount: 10_000 },
  { payload: "float-object", floatAmount: 1000, randomKeys: false },
  { payload: "nested-object", breadth: 4, depth: 4, randomKeys: false },
  { payload: "nested-object", breadth: 4, depth: 4, randomKeys: true },
];

/** How each payload is measured, here and by `npm start -- FILE.json`. */
export const EVERYDAY_ENTRY: EntryInput = {
  test: ROUND_TRIP,
  methods: ["postMessage", "stretto"],
  runs: 24_000,
  // On two cores, the compiler's threads take the second one for a link's first few thousand calls.
  warmUp: 400,
  timeBox: 1000,
};

/** Everyday values, and a spread of the payloads in Stecher's thesis. */
export const everyday: Suite = {
  name: "everyday",
  about: "Stretto against plain postMessage, on twelve payloads",
  entries: () => PAYLOADS.map((payload) => ({ ...EVERYDAY_ENTRY, ...payload })),
};

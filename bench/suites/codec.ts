import { Encoder as CborEncoder } from "cbor-x";
import { Packr } from "msgpackr";
import { createDecoder, createEncoder, NO_ROOM } from "../../src/codec/index.ts";
import { echoWorkload, measure, type Variant } from "../../src/lab/measure/index.ts";
import { budget, type Suite, toFindings } from "./cases.ts";

function strettoCodec(): Variant<unknown> {
  // Inline: nothing may go round the codec as an attachment.
  const encoder = createEncoder({ maxBytes: 2 ** 30, inline: true, writeHandle: () => false });
  const decoder = createDecoder({ readHandle: () => undefined });
  return {
    name: "Stretto",
    run(value) {
      encoder.message(NO_ROOM, value);
      const copy = decoder.message(encoder.memory, encoder.startAt, undefined, false);
      encoder.clear();
      return copy;
    },
  };
}

function contenders(): Variant<unknown>[] {
  // Records on, with structures shared between messages: the set-up that their documentation gives for speed.
  const packr = new Packr({ useRecords: true, structures: [] });
  const cbor = new CborEncoder({ useRecords: true, structures: [] });
  // These also keep aliasing and cycles, as Stretto does.
  const packrClone = new Packr({ useRecords: true, structures: [], structuredClone: true });
  const cborClone = new CborEncoder({ useRecords: true, structures: [], structuredClone: true });
  return [
    strettoCodec(),
    { name: "msgpackr", run: (value) => packr.unpack(packr.pack(value)) },
    { name: "cbor-x", run: (value) => cbor.decode(cbor.encode(value)) },
    { name: "msgpackr, aliasing", run: (value) => packrClone.unpack(packrClone.pack(value)) },
    { name: "cbor-x, aliasing", run: (value) => cborClone.decode(cborClone.encode(value)) },
    { name: "JSON", run: (value) => JSON.parse(JSON.stringify(value)) },
    { name: "structuredClone", run: (value) => structuredClone(value) },
  ];
}

/** The codec alone. */
export const codec: Suite = {
  name: "codec",
  about: "encode and decode on one thread",
  cases: [
    {
      name: "1,000 records",
      async measure(context) {
        const workload = echoWorkload({ kind: "records", count: 1000 }, context.entry.seed);
        return toFindings(await measure(contenders(), workload, budget(context, 2000)), { msgpackr: 1, "cbor-x": 1 });
      },
    },
  ],
};

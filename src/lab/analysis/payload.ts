import { DEFAULT_DIGITS, describePayload, formatBytes, type PayloadSpec, payloadBytes } from "../payloads/spec.ts";
import { payloadOf } from "../plan/payload.ts";
import type { EntryResult } from "../results/format.ts";
import type { Payload } from "./model.ts";

const FAMILIES: Partial<Record<PayloadSpec["kind"], string>> = {
  number: "A number",
  record: "A small record",
  records: "Arrays of records",
  string: "Strings",
  buffer: "ArrayBuffers",
  "float-array": "Arrays of numbers",
  "float64-array": "Float64Arrays",
  "float-object": "Objects of floats",
  "nested-object": "Nested objects",
};

/** Places a generated payload in its family. */
export function placePayload(spec: PayloadSpec | undefined, bytes = spec ? payloadBytes(spec) : 0): Payload {
  if (!spec) return { family: "Empty messages", label: "empty message", bytes };
  const keys = "randomKeys" in spec ? `, ${spec.randomKeys ? "random" : "stable"} keys` : "";
  const digits = "digits" in spec && spec.digits !== DEFAULT_DIGITS ? `, ${spec.digits} digits` : "";
  // Sizes are rounded in labels, and two payloads must never share one.
  const exact = "bytes" in spec && bytes > 1024 && bytes % 1024 !== 0 ? ` (${bytes} B)` : "";
  return { family: FAMILIES[spec.kind] + keys, label: describePayload(spec) + digits + exact, bytes, spec };
}

/** The payload of a result. Each of the user's own is a family by itself, known by its name and checksum. */
export function storedPayload({ entry, payload, key }: EntryResult): Payload {
  const spec = payloadOf(entry);
  const bytes = payload?.bytes ?? 0;
  if (spec?.kind !== "json") return placePayload(spec, bytes);
  // Results that were stored before `checksum` existed have the same figure in their key.
  const family = `${spec.name} #${payload?.checksum ?? key.match(/payloadJson=(\w+)/)?.[1]}`;
  return { family, label: `${family}, ${formatBytes(bytes)}`, bytes, spec };
}

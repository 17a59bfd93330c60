import { describePayload, digest, type PayloadSpec, payloadBytes } from "../payloads/index.ts";
import type { PayloadInfo } from "../results/format.ts";
import type { Entry } from "./types.ts";

/** What an entry sends, or nothing for a bare signal. */
export function payloadOf(entry: Entry): PayloadSpec | undefined {
  const { payload: kind, breadth, depth, digits, randomKeys } = entry;
  switch (kind) {
    case "none":
      return undefined;
    case "number":
    case "record":
      return { kind };
    case "records":
      return { kind, count: entry.recordAmount };
    case "string":
    case "buffer":
      return { kind, bytes: entry.payloadSize };
    case "float-array":
    case "float64-array":
      return { kind, count: entry.floatAmount };
    case "float-object":
      return { kind, count: entry.floatAmount, digits, randomKeys };
    case "nested-object":
      return { kind, breadth, depth, digits, randomKeys };
    case "json":
      return { kind, name: entry.payloadFile.split(/[/\\]/).at(-1) || "your own payload", text: entry.payloadJson };
  }
}

/** What is stored about an entry's payload. */
export function payloadInfo(entry: Entry): PayloadInfo {
  const spec = payloadOf(entry);
  if (!spec) return { kind: "none", label: "no payload", bytes: 0 };
  return {
    kind: spec.kind,
    label: describePayload(spec),
    bytes: payloadBytes(spec),
    ...("count" in spec && { count: spec.count }),
    ...("randomKeys" in spec && { randomKeys: spec.randomKeys }),
    ...(spec.kind === "json" && { checksum: digest(spec.text).toString(16) }),
  };
}

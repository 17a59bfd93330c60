import { digest } from "../payloads/index.ts";
import { FIELDS, usesField } from "./fields.ts";
import { payloadInfo } from "./payload.ts";
import { TRIP_TESTS } from "./tests.ts";
import type { Entry } from "./types.ts";

/** Fields that change nothing in what is measured. */
const INCIDENTAL = ["test", "payloadFile", "timeout", "visualizeResults", "download", "csvEndpoint"];

/** Names an entry by every field that bears on its result. The user's own payload counts by its content. */
export function keyOf(entry: Entry): string {
  const parts = FIELDS.filter((field) => usesField(entry, field) && !INCIDENTAL.includes(field.name)).map(
    ({ name }) => `${name}=${name === "payloadJson" ? digest(entry.payloadJson).toString(16) : entry[name]}`,
  );
  if (entry.case) parts.push(`case=${entry.case}`);
  return [entry.test, ...parts.sort()].join(" ");
}

/** A line that tells an entry from its neighbours. */
export function titleOf(entry: Entry): string {
  if (entry.case) return `${entry.test}: ${entry.case}`;
  if (entry.test === "tasksets") return `tasksets: ${entry.taskSet ? "own set" : "seed"} ${entry.seed}`;
  if (!TRIP_TESTS.includes(entry.test)) return entry.test;
  const { label, checksum } = payloadInfo(entry);
  const payload = checksum ? `${label} #${checksum}` : label;
  const parts = [payload, entry.workerAmount === 1 ? "1 worker" : `${entry.workerAmount} workers`];
  if (entry.workerAmount > 1) {
    parts.push(!entry.barrier ? "no barrier" : entry.workerRandomDispatch ? "shuffled" : "serial");
  }
  if (entry.rate > 0) parts.push(`${entry.rate} a second`);
  return `${entry.test}: ${parts.join(", ")}`;
}

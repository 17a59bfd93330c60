// Where plans come from: the first button, the form, links and files. Each gives checked entries, or throws the reason.
import { formatBytes } from "../payloads/index.ts";
import { MAX_JSON_BYTES, readJson } from "../payloads/json.ts";
import {
  builtInPlan,
  type Entry,
  LIMITS,
  METHOD_NAMES,
  METHODS,
  ownPayloadPlan,
  parsePlan,
  ROUND_TRIP,
  readPlan,
} from "../plan/index.ts";
import { messageOf } from "./faults.ts";
import { askFor, request, webAddress } from "./origins.ts";

const EVERYDAY_PAYLOADS: Partial<Entry>[] = [
  ...[1, 1000].map((recordAmount) => ({ payload: "records" as const, recordAmount })),
  ...[2 ** 10, 2 ** 20].map((payloadSize) => ({ payload: "buffer" as const, payloadSize })),
  ...[2 ** 10, 2 ** 20].map((payloadSize) => ({ payload: "string" as const, payloadSize })),
  ...[100, 10_000].map((floatAmount) => ({ payload: "float-array" as const, floatAmount })),
];

/** What the first button measures: a small and a large payload of four kinds, by every method that a page can use. */
export function firstPlan(): Entry[] {
  const methods = METHOD_NAMES.filter((name) => !METHODS[name].offMain);
  const shared = { test: ROUND_TRIP, methods, runs: 1200, timeBox: 9000, visualizeResults: false };
  return readPlan(EVERYDAY_PAYLOADS.map((payload) => ({ ...shared, ...payload })));
}

async function bytesOf(file: File, limit: number): Promise<Uint8Array> {
  if (file.size > limit) throw new Error(`it is larger than ${formatBytes(limit)}`);
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch (cause) {
    throw new Error("it is a folder, or cannot be read", { cause });
  }
}

/** Runs `read`, and names the file in its error. */
async function naming<Value>(name: string, read: () => Promise<Value>): Promise<Value> {
  try {
    return await read();
  } catch (cause) {
    throw new Error(`Cannot use ${name}: ${messageOf(cause).replace(/[^.?]$/, "$&.")}`, { cause });
  }
}

/** The plan that measures the user's own JSON file. */
export function payloadPlan(file: File): Promise<Entry[]> {
  return naming(file.name, async () => ownPayloadPlan(file.name, readJson(await bytesOf(file, MAX_JSON_BYTES)).text));
}

/** The plan in a file that the user chose. */
export function filePlan(file: File): Promise<Entry[]> {
  return naming(file.name, async () => parsePlan(await bytesOf(file, LIMITS.planBytes)));
}

async function load(url: URL, limit: number, signal: AbortSignal): Promise<Uint8Array> {
  if (!(await askFor(url, "load"))) throw new Error(`you did not allow ${url.origin}`);
  const reader = (await request(url, "load", undefined, signal)).body?.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    size += part.value.length;
    if (size > limit) {
      await reader?.cancel();
      throw new Error(`it is larger than ${formatBytes(limit)}`);
    }
    chunks.push(part.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** Loads the files that entries name in `payloadFile`, from beside the plan. */
async function withPayloads(entries: Entry[], base: URL, signal: AbortSignal): Promise<Entry[]> {
  const texts = new Map<string, string>();
  for (const { payloadFile: name, payloadJson } of entries) {
    if (!name || payloadJson || texts.has(name)) continue;
    const url = webAddress(name, '"payloadFile"', base);
    texts.set(name, await naming(name, async () => readJson(await load(url, MAX_JSON_BYTES, signal)).text));
  }
  if (texts.size === 0) return entries;
  return readPlan(
    entries.map((entry) => ({ ...entry, payloadJson: entry.payloadJson || texts.get(entry.payloadFile) })),
  );
}

/** The plan of `?testconfig=JSON`, or else of `?testplan=`, which is a URL or the name of a built-in plan. */
export function linkPlan(query: URLSearchParams, signal: AbortSignal): Promise<Entry[]> {
  const config = query.get("testconfig");
  if (config !== null) return naming("the link's testconfig", async () => parsePlan(config));
  const name = query.get("testplan") ?? "";
  return naming("the link's testplan", async () => {
    if (/^[\w-]*$/.test(name)) return builtInPlan(name);
    const url = webAddress(name, "it");
    return withPayloads(parsePlan(await load(url, LIMITS.planBytes, signal)), url, signal);
  });
}

/** The addresses that entries send their results to. Throws for an entry that a page cannot run. */
export function endpointsToAsk(entries: readonly Entry[]): URL[] {
  const endpoints: URL[] = [];
  for (const [index, { csvEndpoint, payloadFile, payloadJson }] of entries.entries()) {
    if (payloadFile && !payloadJson) {
      throw new Error(
        `Entry ${index + 1}: "payloadFile" needs a plan from ?testplan=. Drop the file on the page instead.`,
      );
    }
    if (csvEndpoint) endpoints.push(webAddress(csvEndpoint, `Entry ${index + 1}: "csvEndpoint"`));
  }
  return endpoints;
}

/** The entries that the form's values stand for. Throws if a page cannot run them. */
export function formPlan(values: Record<string, unknown>): Entry[] {
  const entries = readPlan(values);
  endpointsToAsk(entries);
  return entries;
}

import { capabilities } from "../../index.ts";
import { realClock, timerResolution } from "../measure/index.ts";
import { coreCount } from "../plan/cores.ts";
import type { Environment } from "../results/format.ts";

/** Defined in bundles, which have no package.json to read. */
declare const STRETTO_VERSION: string | undefined;

/** The version of this package. */
export function strettoVersion(): string {
  if (typeof STRETTO_VERSION === "string") return STRETTO_VERSION;
  const { readFileSync } = process.getBuiltinModule("node:fs");
  return JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")).version;
}

/** In the order in which they are tried: Chromium's agent names WebKit too, and every browser on iOS is WebKit. */
const ENGINE_MARKS = { firefox: /Firefox\//, chromium: /Chrom(e|ium)\//, webkit: /AppleWebKit\// };

/** The browser that a user agent names, and its system, which stands in for the device's name. */
export function placeOfAgent(agent: string): Pick<Environment, "device" | "browser"> {
  return {
    device: /iPhone|iPad|Android|Windows|Mac|CrOS|Linux/.exec(agent)?.[0] ?? "device",
    browser: Object.entries(ENGINE_MARKS).find(([, mark]) => mark.test(agent))?.[0] ?? "unknown",
  };
}

/** Deno and Bun also give a version of Node: the one that they imitate. */
function runtimeName(): string {
  const { deno, bun, node } = process.versions;
  if (deno) return `Deno ${deno}`;
  return bun ? `Bun ${bun}` : `Node ${node}`;
}

/** Describes this engine. `device` is the user's name for the machine; by default, that of its system. */
export function currentEnvironment(device?: string): Environment {
  const inNode = globalThis.process?.versions?.node !== undefined;
  const agent = inNode ? `${runtimeName()} (${process.platform} ${process.arch})` : navigator.userAgent;
  const named = placeOfAgent(agent);
  return {
    device: device || (inNode ? process.getBuiltinModule("node:os").hostname() : named.device),
    browser: inNode ? "node" : named.browser,
    agent,
    cores: coreCount(),
    isolated: inNode || globalThis.crossOriginIsolated === true,
    sharedMemory: capabilities().sharedMemory,
    timerResolution: timerResolution(realClock),
    stretto: strettoVersion(),
  };
}

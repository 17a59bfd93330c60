// The lab's app patterns, with further ways, and with each pattern as a case.

import { trialFolder } from "../../../src/lab/suites/patterns/launch.ts";
import { PATTERNS, type Pattern, targetsOf } from "../../../src/lab/suites/patterns/patterns.ts";
import { measurePatterns, type PatternResult, ROUNDS } from "../../../src/lab/suites/patterns/rounds.ts";
import { speedUpOf } from "../../../src/lab/suites/patterns/tables.ts";
import type { Way } from "../../../src/lab/suites/patterns/trial/protocol.ts";
import { WAY, wayAt, waysIn } from "../../../src/lab/suites/patterns/ways.ts";
import { type Case, isV8, type Suite, type SuiteContext, skip, type Timed, timed } from "../cases.ts";

/** What the command's arguments have chosen. */
export interface PatternSettings {
  cases?: string[];
  ways: string[];
  rounds?: number;
}

/** The name of each way, by its word in `--way`. */
export const WAY_NAMES: Readonly<Record<string, string>> = {
  ...WAY,
  entry: "stretto/comlink",
  against: "other",
  "against-message": "other (message)",
};

const caseName = ({ name, title }: Pattern): string => `${name}: ${title}`;

function chosenWays({ ways }: PatternSettings): Way[] {
  const other = wayAt(WAY_NAMES.against, new URL("./against/", import.meta.url), "stretto-way");
  return [
    ...waysIn(trialFolder()),
    wayAt(WAY_NAMES.entry, trialFolder(), "comlink-entry-way"),
    other,
    { ...other, name: WAY_NAMES["against-message"], transport: "message" as const },
  ].filter(({ name }) => ways.includes(name));
}

/** A row for each way against postMessage, then Stretto and its comlink entry against comlink, then the other build. */
function rowsOf(result: PatternResult, fastEngine: boolean): Timed[] {
  const row = (subject: string, rival: string, name = `${subject} vs ${rival}`): Timed[] => {
    const way = result.ways.find((one) => one.name === subject);
    const speedUp = subject === rival ? undefined : speedUpOf(result, subject, rival);
    if (!way || (!speedUp && rival !== WAY.postMessage)) return [];
    const least = targetsOf(result.pattern, fastEngine && way.transport === "shared");
    const targets: Record<string, number | undefined> = { postMessage: least.target, comlink: least.comlinkTarget };
    const target = subject === WAY.stretto || subject === WAY.message ? targets[rival] : undefined;
    return [{ ...timed(name, way.rounds), transport: name === subject ? way.transport : undefined, speedUp, target }];
  };
  return [
    ...result.ways.flatMap(({ name }) => row(name, WAY.postMessage, name)),
    ...row(WAY.stretto, WAY.comlink),
    ...row(WAY_NAMES.entry, WAY.comlink, "entry vs comlink"),
    ...row(WAY.stretto, WAY_NAMES.against),
    ...row(WAY.message, WAY_NAMES["against-message"], "message vs other"),
  ];
}

/** A case for each pattern, measured by the ways of `waysFor`, and shown by `rowsFor`. */
export function patternCases(
  patterns: readonly Pattern[],
  waysFor: (settings: PatternSettings) => Way[],
  rowsFor: (result: PatternResult, context: SuiteContext) => Timed[],
): Case[] {
  // One trial gives every pattern its figure, so the first case measures for all.
  let measuring: Promise<PatternResult[]> | undefined;
  return patterns.map((pattern) => ({
    name: caseName(pattern),
    async measure(context) {
      const { quick, entry, cpuUrl, signal, progress } = context;
      const settings = context.settings as PatternSettings;
      measuring ??= measurePatterns({
        patterns: patterns.filter((one) => settings.cases?.includes(caseName(one))),
        ways: waysFor(settings),
        folder: trialFolder(),
        rounds: settings.rounds ?? (quick ? ROUNDS.quick : ROUNDS.full),
        seed: entry.seed,
        cpuUrl,
        signal,
        onProgress: progress,
      });
      const result = (await measuring).find((one) => one.pattern === pattern) as PatternResult;
      return result.skipped ? skip(result.skipped) : { timings: rowsFor(result, context) };
    },
  }));
}

/** With a core to spare. */
export const patterns: Suite = {
  name: "patterns",
  about: "calls as apps make them, over hand-written postMessage",
  cases: patternCases(PATTERNS, chosenWays, (result, context) => rowsOf(result, isV8(context))),
};

/** Where spinning cannot pay. */
export const pinnedPatterns: Suite = {
  name: "patterns-pinned",
  about: "the same, with the whole engine on one core",
  cases: patternCases(PATTERNS, chosenWays, (result) => rowsOf(result, false)),
};

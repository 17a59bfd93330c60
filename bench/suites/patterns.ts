import type { Way } from "../../src/lab/patterns/protocol.ts";
import { estimate, percentiles } from "../../src/lab/statistics/index.ts";
import { PATTERNS, type Pattern, targetsOf } from "../../src/lab/suites/patterns/patterns.ts";
import { measurePatterns, type PatternResult, ROUNDS, type WayRounds } from "../../src/lab/suites/patterns/rounds.ts";
import { speedUpOf } from "../../src/lab/suites/patterns/tables.ts";
import { WAY, wayAt, waysIn } from "../../src/lab/suites/patterns/ways.ts";
import type { Case, Context, Findings, Suite, Timing } from "../suite.ts";

/** The name of each way, by its word in `--way`. */
export const WAY_NAMES: Readonly<Record<string, string>> = {
  ...WAY,
  entry: "stretto/comlink",
  against: "other",
  "against-message": "other (message)",
};

const caseName = ({ name, title }: Pattern): string => `${name}: ${title}`;

const urlOf = (folder: string): URL => new URL(folder, globalThis.location?.href);

function chosenWays({ trials }: Context): Way[] {
  const folder = urlOf(trials.folder);
  const other = wayAt(WAY_NAMES.against, urlOf(trials.against), "stretto-way");
  const ways = [
    ...waysIn(folder),
    wayAt(WAY_NAMES.entry, folder, "comlink-entry-way"),
    other,
    { ...other, name: WAY_NAMES["against-message"], transport: "message" as const },
  ];
  return ways.filter(({ name }) => trials.ways.includes(name));
}

function measureChosen(
  { quick, seed, cases, trials }: Context,
  patterns: readonly Pattern[],
  ways: Way[],
): Promise<PatternResult[]> {
  return measurePatterns({
    patterns: patterns.filter((pattern) => cases.includes(caseName(pattern))),
    ways,
    folder: urlOf(trials.folder),
    rounds: trials.rounds ?? (quick ? ROUNDS.quick : ROUNDS.full),
    seed,
    cpuUrl: trials.cpuUrl,
  });
}

/** A way's time, with each round as a block. */
export function timingOf({ name, rounds }: WayRounds): Timing {
  return { name, time: estimate(rounds), percentiles: percentiles(rounds), batch: 1, blocks: rounds };
}

/** A line for each way against postMessage, then Stretto and its comlink entry against comlink, then the other build. */
function findingsOf(result: PatternResult, fastEngine: boolean): Findings {
  if (result.skipped) return { skipped: result.skipped };
  const line = (subject: string, rival: string, name = `${subject} vs ${rival}`): Timing[] => {
    const way = result.ways.find((one) => one.name === subject);
    if (!way) return [];
    const { transport } = way;
    const speedUp = subject === rival ? undefined : speedUpOf(result, subject, rival);
    if (!speedUp && rival !== WAY.postMessage) return [];
    const { target, comlinkTarget } = targetsOf(result.pattern, fastEngine && transport === "shared");
    const targets: Record<string, number | undefined> = { [WAY.postMessage]: target, [WAY.comlink]: comlinkTarget };
    return [
      {
        ...timingOf(way),
        name,
        transport: name === subject ? transport : undefined,
        speedUp,
        target: subject === WAY.stretto || subject === WAY.message ? targets[rival] : undefined,
      },
    ];
  };
  const timings = [
    ...result.ways.flatMap(({ name }) => line(name, WAY.postMessage, name)),
    ...line(WAY.stretto, WAY.comlink),
    ...line(WAY_NAMES.entry, WAY.comlink, "entry vs comlink"),
    ...line(WAY.stretto, WAY_NAMES.against),
    ...line(WAY.message, WAY_NAMES["against-message"], "message vs other"),
  ];
  return { timings };
}

/** A case for each pattern, measured by the ways of `waysFor`, and shown by `report`. */
export function patternCases(
  patterns: readonly Pattern[],
  waysFor: (context: Context) => Way[],
  report: (result: PatternResult, context: Context) => Findings,
): Case[] {
  // One trial gives every pattern its figure, so the first case measures for all.
  let measuring: Promise<PatternResult[]> | undefined;
  return patterns.map((pattern) => ({
    name: caseName(pattern),
    async run(context: Context): Promise<Findings> {
      measuring ??= measureChosen(context, patterns, waysFor(context));
      const result = (await measuring).find((one) => one.pattern === pattern) as PatternResult;
      return report(result, context);
    },
  }));
}

function patternSuite(name: string, about: string, pinned: boolean): Suite {
  const cases = patternCases(PATTERNS, chosenWays, (result, { engine }) =>
    findingsOf(result, !pinned && ["node", "chromium"].includes(engine)),
  );
  return { name, about, pinned, cases };
}

/** The lab's app patterns. */
export const patterns: Suite = patternSuite(
  "patterns",
  "calls as apps make them, over hand-written postMessage",
  false,
);

/** The same, where spinning cannot pay. */
export const pinnedPatterns: Suite = patternSuite(
  "patterns-pinned",
  "the same, with the whole engine on one core",
  true,
);

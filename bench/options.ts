// The arguments of `npm run bench`.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ENGINES, type Engine } from "../src/lab/run/host/index.ts";
import { PATTERNS } from "../src/lab/suites/patterns/patterns.ts";
import { ROUNDS } from "../src/lab/suites/patterns/rounds.ts";
import type { Suite } from "../src/lab/suites/suite.ts";
import { WAY_NAMES } from "./suites/patterns/index.ts";

const PATTERN_NAMES = PATTERNS.map(({ name }) => name);
const WAY_WORDS = Object.keys(WAY_NAMES);

const helpFor = (suites: readonly Suite[]): string => `Usage: npm run bench -- [SUITE...] [options]

With no SUITE, runs them all:

${suites.map(({ name, about }) => `  ${name.padEnd(17)}${about}`).join("\n")}

  --engine LIST  any of ${ENGINES.join(",")} (default: all)
  --quick        shorter time boxes, and so wider intervals
  --grep TEXT    only the cases whose name holds TEXT
  --seed N       for payloads and the order of contenders (default: 1)

For the patterns:
  --pattern LIST  any of ${PATTERN_NAMES.join(",")} (default: all)
  --way LIST      any of ${WAY_WORDS.join(",")} (default: the first five)
  --rounds N      (default: ${ROUNDS.full}, or ${ROUNDS.quick} with --quick)
  --against DIR   another Stretto, built, for the last two ways; adds "against" unless --way has one of them

Exits with 1 if a case fails, and 2 on bad arguments. A missed target is reported, but is no failure.`;

const OPTIONS = {
  engine: { type: "string", multiple: true },
  quick: { type: "boolean", default: false },
  grep: { type: "string", default: "" },
  seed: { type: "string", default: "1" },
  pattern: { type: "string", multiple: true },
  way: { type: "string", multiple: true },
  rounds: { type: "string" },
  against: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

/** What the arguments ask for. */
export interface Options {
  suites: Suite[];
  engines: Engine[];
  /** Whether `--grep` and `--pattern` leave a case in. */
  isChosen(name: string): boolean;
  quick: boolean;
  seed: number;
  ways: string[];
  rounds?: number;
  /** The folder of another build of Stretto. */
  against?: string;
}

/** The names in arguments that are lists with commas. */
function readList(what: string, lists: string[] | undefined, known: readonly string[]): string[] | undefined {
  const names = lists?.flatMap((list) => list.split(","));
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`Unknown ${what} "${unknown}": choose from ${known.join(", ")}.`);
  return names;
}

/** The names of the ways that `--way` and `--against` ask for. */
function readWays(lists: string[] | undefined, against: string | undefined): string[] {
  const isOtherBuild = (word: string): boolean => word.startsWith("against");
  const words = readList("way", lists, WAY_WORDS) ?? WAY_WORDS.filter((word) => !isOtherBuild(word));
  if (!against && words.some(isOtherBuild)) throw new Error("The ways of another build need --against DIR.");
  if (against && !existsSync(join(against, "dist/index.js"))) throw new Error(`${against} holds no built Stretto.`);
  if (against && !words.some(isOtherBuild)) words.push("against");
  return words.map((word) => WAY_NAMES[word]);
}

/** Reads the arguments, or prints the help and gives nothing. Throws on bad input. */
export function readOptions(args: string[], known: readonly Suite[]): Options | undefined {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) return void console.log(helpFor(known));
  const { quick, grep } = values;
  const seed = Number(values.seed);
  if (!Number.isInteger(seed)) throw new Error(`--seed takes a whole number, not "${values.seed}".`);
  const rounds = values.rounds === undefined ? undefined : Number(values.rounds);
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds > 0)) {
    throw new Error(`--rounds takes a whole number from 1, not "${values.rounds}".`);
  }
  const engines = [...new Set(readList("engine", values.engine, ENGINES) ?? ENGINES)] as Engine[];
  const patterns = readList("pattern", values.pattern, PATTERN_NAMES);
  // npm runs scripts in the package's folder, and keeps the user's own in INIT_CWD.
  const against = values.against && resolve(process.env.INIT_CWD ?? ".", values.against);
  const ways = readWays(values.way, against);
  const knownNames = known.map(({ name }) => name);
  const names = readList("suite", positionals.length > 0 ? positionals : undefined, knownNames) ?? knownNames;

  const isChosen = (name: string): boolean =>
    name.toLowerCase().includes(grep.toLowerCase()) && (patterns?.some((one) => name.startsWith(`${one}:`)) ?? true);
  // A suite with no cases counts as one case, of its own name.
  const suites = known.filter(
    (suite) => names.includes(suite.name) && (suite.cases ?? [suite]).some(({ name }) => isChosen(name)),
  );
  if (suites.length === 0) {
    throw new Error(patterns ? "No case is left by --pattern." : `No case has "${grep}" in its name.`);
  }
  return { suites, engines, isChosen, quick, seed, ways, rounds, against };
}

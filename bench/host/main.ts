import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BROWSERS } from "../../src/lab/launcher/index.ts";
import { PATTERNS } from "../../src/lab/suites/patterns/patterns.ts";
import { ROUNDS } from "../../src/lab/suites/patterns/rounds.ts";
import type { Engine, Order, Row, Suite } from "../suite.ts";
import { SUITES } from "../suites/index.ts";
import { WAY_NAMES } from "../suites/patterns.ts";
import { installOtherBuild } from "./against.ts";
import { type Folders, runOrder, trialPlaces } from "./engines.ts";
import { LEGEND, summary, TEXT_HEADINGS, toMarkdown, toText } from "./tables.ts";

const ENGINES: readonly Engine[] = ["node", ...BROWSERS];
const FORMAT_VERSION = 1;
const PATTERN_NAMES = PATTERNS.map(({ name }) => name);
const WAY_WORDS = Object.keys(WAY_NAMES);

const HELP = `Usage: npm run bench -- [SUITE...] [options]

${SUITES.map(({ name, about }) => `  ${name.padEnd(17)}${about}`).join("\n")}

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

interface Plan {
  quick: boolean;
  seed: number;
  /** The folder of another build of Stretto. */
  against?: string;
  orders: [Suite, Order][];
}

function refuseUnknown(what: string, names: string[], known: readonly string[]): void {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`Unknown ${what} "${unknown}": choose from ${known.join(", ")}.`);
}

/** The names in an option that takes lists with commas, and may be repeated. */
function readList(what: string, lists: string[] | undefined, known: readonly string[]): string[] | undefined {
  const names = lists?.flatMap((list) => list.split(","));
  refuseUnknown(what, names ?? [], known);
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

/** What the arguments ask for, or nothing if they ask for help. */
function readPlan(args: string[], folders: Folders): Plan | undefined {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      engine: { type: "string", multiple: true },
      quick: { type: "boolean" },
      grep: { type: "string" },
      seed: { type: "string" },
      pattern: { type: "string", multiple: true },
      way: { type: "string", multiple: true },
      rounds: { type: "string" },
      against: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return undefined;
  const { quick = false, grep = "" } = values;
  const seed = Number(values.seed ?? 1);
  if (!Number.isInteger(seed)) throw new Error(`--seed takes a whole number, not "${values.seed}".`);
  const rounds = values.rounds === undefined ? undefined : Number(values.rounds);
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds > 0)) {
    throw new Error(`--rounds takes a whole number from 1, not "${values.rounds}".`);
  }
  const engines = readList("engine", values.engine, ENGINES) ?? [...ENGINES];
  const patterns = readList("pattern", values.pattern, PATTERN_NAMES);
  // npm runs scripts in the package's folder, and keeps the user's own in INIT_CWD.
  const against = values.against && resolve(process.env.INIT_CWD ?? ".", values.against);
  const ways = readWays(values.way, against);
  const suiteNames = SUITES.map(({ name }) => name);
  refuseUnknown("suite", positionals, suiteNames);

  const orders: Plan["orders"] = [];
  for (const engine of new Set(engines as Engine[])) {
    for (const suite of SUITES.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
      const cases = suite.cases
        .map(({ name }) => name)
        .filter((name) => name.toLowerCase().includes(grep.toLowerCase()))
        .filter((name) => patterns?.some((pattern) => name.startsWith(`${pattern}:`)) ?? true);
      const trials = { ...trialPlaces(engine, folders), ways, rounds };
      if (cases.length > 0) orders.push([suite, { engine, quick, seed, suite: suite.name, cases, trials }]);
    }
  }
  if (orders.length === 0)
    throw new Error(patterns ? "No case is left by --pattern." : `No case has "${grep}" in its name.`);
  return { quick, seed, against, orders };
}

function save(stem: string, { quick, seed }: Plan, date: Date, rows: Row[]): void {
  const machine = `${cpus()[0]?.model ?? process.arch}, ${availableParallelism()} cores, ${process.platform}`;
  const record = { version: FORMAT_VERSION, date, machine, node: process.version, quick, seed, rows };
  const setting = `${date.toISOString()}; ${machine}; Node ${process.version}; seed ${seed}${quick ? "; quick" : ""}.`;
  const parts = ["# Benchmarks", setting, LEGEND, summary(rows).join("\n"), toMarkdown(rows)];
  writeFileSync(`${stem}.json`, `${JSON.stringify(record)}\n`);
  writeFileSync(`${stem}.md`, `${parts.join("\n\n")}\n`);
}

/** Runs the benchmarks that `args` ask for, and returns the exit code. */
export async function main(args: string[], folders: Folders): Promise<number> {
  const { root, bundles } = folders;
  let plan: Plan | undefined;
  try {
    plan = readPlan(args, folders);
  } catch (error) {
    console.error(`${(error as Error).message}\nSee npm run bench -- --help.`);
    return 2;
  }
  if (!plan) {
    console.log(HELP);
    return 0;
  }

  if (plan.against) await installOtherBuild(plan.against, join(root, "dist/lab/patterns"), join(bundles, "against"));
  const date = new Date();
  mkdirSync(join(root, "results"), { recursive: true });
  const stem = join(root, "results", `bench-${date.toISOString().replace(/[:.]/g, "-")}`);
  const rows: Row[] = [];
  for (const [index, [suite, order]] of plan.orders.entries()) {
    console.log(`\n[${index + 1}/${plan.orders.length}] ${order.engine}, ${suite.name}: ${suite.about}`);
    let headed = false;
    await runOrder(suite, order, folders, (row) => {
      if (row.timings && !headed) console.log(TEXT_HEADINGS);
      headed ||= row.timings !== undefined;
      console.log(toText(row));
      rows.push(row);
    });
    // After every suite, so that an interrupted run keeps what it has.
    save(stem, plan, date, rows);
  }
  const seconds = Math.round((Date.now() - date.getTime()) / 1000);
  console.log(`\n${LEGEND}\n\n${summary(rows).join("\n")}\nTook ${seconds} s. Saved ${relative(root, stem)}.{json,md}`);
  return rows.some(({ error }) => error) ? 1 : 0;
}

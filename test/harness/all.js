// Runs parts of the tests, as named by its flags:
//   --main      `npm test`: the *.test.js files on node:test, and the contract suite in this Node and in browsers.
//   --runtimes  What runs in the runtimes of test/runtimes, and the slow browser tests: windows, comlink, demos, the lab's page.
//   --installs  The files in test/installs, which pack and install the package.
// The parts share one queue, so that no core is idle while the last file of one part ends.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { planContract } from "./contract.js";
import { runInLanes } from "./lanes.js";
import { runTestFile } from "./node-tests.js";
import { RUNTIMES } from "./runtimes.js";
import { Tally } from "./tally.js";
import { ENGINES } from "./variants.js";

const flag = { type: "boolean" };
const { values } = parseArgs({ options: { main: flag, runtimes: flag, installs: flag } });
const parts = Object.keys(values).length > 0 ? Object.keys(values) : ["main"];

function partOfFile(name) {
  if (name.startsWith("installs")) return "installs";
  return /^(windows|comlink|examples|page|adapters.register|link.process)\b/.test(name) ? "runtimes" : "main";
}

const partOfEngine = (engine) => (engine !== "node" && RUNTIMES.includes(engine) ? "runtimes" : "main");

const tally = new Tally();
const folder = fileURLToPath(new URL("..", import.meta.url));
const names = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith(".test.js") && !name.includes("node_modules"))
  .sort();
const filesOf = (part) =>
  names
    .filter((name) => parts.includes(part) && partOfFile(name) === part)
    .map((name) => () => runTestFile(tally, join(folder, name)));

const engines = ENGINES.filter((engine) => parts.includes(partOfEngine(engine)));
const { long, short } = await planContract(tally, { brief: true, engines });
// Longest first, so that the lanes end at about the same time.
await runInLanes([...filesOf("installs"), ...long, ...filesOf("runtimes"), ...filesOf("main"), ...short]);
tally.conclude();

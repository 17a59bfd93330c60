// `npm test`: the *.test.js files on node:test, then the contract suite in this Node and in browsers.
// `npm run test:runtimes`: the contract suite in the runtimes of test/runtimes, and the slow suites of windows and comlink.
// `npm run test:installs`: only the files in test/installs, which pack and install the package.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runContract } from "./contract.js";
import { runNodeTests } from "./node-tests.js";
import { RUNTIMES } from "./runtimes.js";
import { Tally } from "./tally.js";
import { ENGINES } from "./variants.js";

const folder = fileURLToPath(new URL("..", import.meta.url));
const wantsInstalls = process.argv.includes("--installs");
const wantsRuntimes = process.argv.includes("--runtimes");
const files = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith(".test.js") && !name.includes("node_modules"))
  .filter((name) => name.startsWith("installs") === wantsInstalls)
  .filter((name) => /^(windows|comlink)\b/.test(name) === wantsRuntimes)
  .sort()
  .map((name) => join(folder, name));

const tally = new Tally();
const engines = ENGINES.filter((engine) => (engine !== "node" && RUNTIMES.includes(engine)) === wantsRuntimes);
await runNodeTests(tally, files);
if (!wantsInstalls) await runContract(tally, { brief: true, engines });
tally.conclude();

// One `npm pack` and one install, for every test of the tarball.
import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { testApps } from "./apps.js";
import { testComlinkAlias } from "./comlink-alias.js";
import { testCommonJs } from "./commonjs.js";
import { LEFTOVERS, testContents } from "./contents.js";
import { testCopies } from "./copies.js";
import { testFrameworks } from "./frameworks.js";
import { CHECKOUT, copyTree, install, newFolder, run, tool } from "./kit.js";
import { testFirstSteps } from "./newcomer.js";
import { testPnpm } from "./pnpm.js";
import { testRunners } from "./runners.js";
import { testServers } from "./servers.js";
import { testTypes } from "./types.js";

const top = newFolder();
const [clone, project] = [join(top, "clone"), join(top, "project")];

copyTree(clone);
for (const path of LEFTOVERS) cpSync(join(CHECKOUT, "LICENSE"), join(clone, path));
// One link for each package, since the folder itself also has the record of the checkout's incremental build.
mkdirSync(join(clone, "node_modules"));
for (const name of readdirSync(tool("")).filter((name) => !name.startsWith("."))) {
  symlinkSync(tool(name), join(clone, "node_modules", name), "junction");
}
const [packed] = Object.values(
  JSON.parse((await run(clone, "npm", "pack", "--json", "--foreground-scripts=false")).stdout),
);
const tarball = join(clone, packed.filename);
await install(project, tarball);

testFirstSteps(project);
testContents(project, tarball, packed);
testCommonJs(project);
testPnpm(tarball);
testTypes(project);
testServers(project);
testApps(project);
testFrameworks(tarball);
testCopies(project);
testComlinkAlias(project);
testRunners(tarball);

// Makes a clone ready to run: installs the dependencies if they are missing or stale, then builds.
// It runs before anything is installed, so it imports no package.
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { removeStale } from "./outputs.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));

/** Whether npm's record of what it installed covers the lock file. Optional packages may be for other platforms. */
function isInstalled() {
  if (!existsSync(join(root, "node_modules/.package-lock.json"))) return false;
  const installed = readJson("node_modules/.package-lock.json").packages;
  return Object.entries(readJson("package-lock.json").packages).every(([path, { version, optional }]) =>
    path in installed ? installed[path].version === version : path === "" || optional,
  );
}

function run(what, command, args, options) {
  // Standard output is left to the command that comes after.
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status === 0) return;
  console.error(`${what} failed${error ? `: ${error.message}` : "; see above."}`);
  process.exit(status ?? 1);
}

// Under `postprepare`, npm has just installed, and is still running. That script is what builds a git install: npm runs
// it in its clone. `prepare` would too, but npm takes that for an install script of the tarball, and warns or refuses.
if (!process.argv.includes("--build-only") && !isInstalled()) {
  console.error("Installing the development dependencies...");
  const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  run("npm ci", "npm", args, { shell: process.platform === "win32" });
}

// An incremental build trusts its record, and would not notice that its output has been deleted.
const { rootDir, outDir, tsBuildInfoFile } = readJson("tsconfig.json").compilerOptions;
if (!existsSync(join(root, outDir))) rmSync(join(root, tsBuildInfoFile), { force: true });
const compiler = join("node_modules/typescript", readJson("node_modules/typescript/package.json").bin.tsc);
run("The build", process.execPath, [compiler]);
// The compiler never deletes the output of a source that is gone. The bundlers below look after their own folders.
const hasSource = (path) => existsSync(join(root, rootDir, path.replace(/\.(js|d\.ts)$/, ".ts")));
const isBundled = (path) =>
  /^(lab\/assets\/|examples\/|browser\/|(common|(shared\/|scheduler\/)?index|scheduler\/(frames|compiled))\.js(\.map)?$)/.test(
    path,
  );
removeStale(join(root, outDir), (path) => isBundled(path) || hasSource(path));
chmodSync(join(root, readJson("package.json").bin.stretto), 0o755);
run("Bundling the runtime", process.execPath, ["scripts/bundle.js"]);
run("Bundling stretto/comlink", process.execPath, ["scripts/bundle-comlink.js"]);
run("Writing the CommonJS form", process.execPath, ["scripts/commonjs.js"]);
run("Bundling the command's libraries", process.execPath, ["scripts/libraries.js"]);
run("Bundling the lab", process.execPath, ["scripts/assets.js"]);
run("Bundling the demos", process.execPath, ["scripts/examples.js"]);

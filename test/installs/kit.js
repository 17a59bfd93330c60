// The means to act as a user does: in a folder outside the checkout, with npm's own settings.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** Without what `npm test`, node:test and git's hooks add, all of which leads back to the checkout. */
const ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) =>
        !/^(npm_(package_|lifecycle_|config_local_prefix)|INIT_CWD|NODE_TEST_|GIT_(DIR|INDEX|WORK))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.startsWith(CHECKOUT))
    .join(delimiter),
};

export const readText = (...path) => readFileSync(join(...path), "utf8");

/** The path of a file of one of the checkout's own packages. */
export const tool = (path) => join(CHECKOUT, "node_modules", path);

/** Makes a folder that lasts as long as this process. */
export function newFolder(prefix = "stretto installs-") {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), prefix)));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a command, which must succeed and end by itself, and gives what it printed. */
export function run(cwd, command, ...args) {
  return new Promise((resolve, reject) => {
    execFile(command, args, { cwd, env: ENV, timeout: 400_000 }, (error, stdout, stderr) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve({ stdout, stderr });
    });
  });
}

export const node = (cwd, ...args) => run(cwd, process.execPath, ...args);

/** Runs Node, which must not warn, and gives the JSON that it printed. */
export async function printed(cwd, ...args) {
  const { stdout, stderr } = await node(cwd, ...args);
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

/** Starts a server in Node for the length of a test. Gives the URL that it prints, and a reader of all its output. */
export function serve(t, cwd, ...args) {
  const child = spawn(process.execPath, args, { cwd, env: ENV, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  t.after(() => {
    child.kill();
    return closed;
  });
  let text = "";
  const output = () => stripVTControlCharacters(text);
  return new Promise((resolve, reject) => {
    const read = (chunk) => {
      text += chunk;
      const [, url] = /(https?:\/\/\S+)\s/.exec(output()) ?? [];
      if (url) resolve({ url, output });
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    closed.then(() => reject(new Error(`The server ended.\n${output()}`)));
  });
}

/** Copies the present tree without what is built or installed. Packing builds, and other tests are using dist/. */
export function copyTree(to) {
  const isSource = (path) => !/^(\.git|dist|results)$|\bnode_modules$|\.tgz$/.test(relative(CHECKOUT, path));
  cpSync(CHECKOUT, to, { recursive: true, filter: isSource });
}

/** Installs Stretto into a new, empty project. npm must have nothing to warn of, such as a script to approve. */
export async function install(project, from) {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "name": "project", "private": true, "type": "module" }');
  const { stderr } = await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", from);
  assert.doesNotMatch(stderr, /install-scripts|EBADENGINE/);
}

/** Copies a folder of fixtures/ into a project, and gives its path there. */
export function addFixture(project, name, as = name) {
  cpSync(new URL(`fixtures/${name}`, import.meta.url), join(project, as), { recursive: true });
  return join(project, as);
}

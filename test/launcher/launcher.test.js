import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { pinnableCores } from "../../dist/lab/launcher/cores.js";
import { BROWSERS, findBrowser, launch, runPage } from "../../dist/lab/launcher/index.js";
import { askNode } from "../../dist/lab/launcher/processes.js";
import { skipWithout } from "../harness/browsers.js";

const launcher = new URL("../../dist/lab/launcher/", import.meta.url);
const linuxOnly = { skip: process.platform !== "linux" && "it needs a shell and /proc" };

// Profiles are made in the temporary directory, so one of our own shows what is left behind.
const scratch = mkdtempSync(join(tmpdir(), "stretto-"));
process.env.TMPDIR = scratch;
after(() => rmSync(scratch, { recursive: true }));
const profiles = () => readdirSync(scratch).filter((name) => name.startsWith("stretto-"));

function run(browser, script, options) {
  const files = { "/main.js": `import { finish, pageInput, send } from "/launcher/page.js";\n${script}` };
  return runPage({ browser, entry: "/main.js", files, roots: { "/launcher": fileURLToPath(launcher) }, ...options });
}

function setVariable(t, name, value) {
  const before = process.env[name] ?? "";
  process.env[name] = value;
  t.after(() => {
    process.env[name] = before;
  });
}

/** Has a shell script stand in for Firefox. */
function fakeFirefox(t, script) {
  const program = join(scratch, "fake-browser");
  writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  setVariable(t, "STRETTO_FIREFOX", program);
  return program;
}

async function until(condition) {
  for (const end = Date.now() + 10_000; !condition(); await sleep(10)) assert.ok(Date.now() < end, String(condition));
}

function isRunning(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

for (const browser of BROWSERS) {
  test(`${browser} runs an isolated page, and leaves no profile`, { skip: skipWithout(browser) }, async () => {
    const input = { text: "</script><!-- \u2028 é" };
    const messages = [];
    const script = "for (let i = 0; i < 5; i++) send(i); finish([pageInput(), typeof SharedArrayBuffer]);";
    const result = await run(browser, script, { input, onMessage: (message) => messages.push(message) });
    assert.deepEqual(result, [input, "function"]);
    assert.deepEqual(messages, [0, 1, 2, 3, 4]);
    assert.deepEqual(profiles(), []);
  });
}

const anyBrowser = BROWSERS.find(findBrowser) ?? "chromium";
const FAULTS = {
  "a throw": ['throw new RangeError("thrown");', /RangeError: thrown\n.*main\.js/],
  "an unhandled rejection": ['Promise.reject(new Error("dropped"));', /Error: dropped/],
  "a missing import": ['import "/missing.js";', /Cannot load \/main\.js/],
  "a throw in onMessage": ["send(1); finish();", /from onMessage/],
};
for (const [name, [script, message]] of Object.entries(FAULTS)) {
  test(`${name} rejects with the cause`, { skip: skipWithout(anyBrowser) }, async () => {
    await assert.rejects(run(anyBrowser, script, { onMessage: () => assert.fail("from onMessage") }), { message });
  });
}

test("a browser that dies rejects with its last words", linuxOnly, async (t) => {
  fakeFirefox(t, "echo out of luck >&2; exit 3");
  await assert.rejects(run("firefox", ""), { message: /firefox exited with code 3\.\nout of luck/ });
  assert.deepEqual(profiles(), []);
});

test("silence rejects", linuxOnly, async (t) => {
  fakeFirefox(t, "sleep 60");
  await assert.rejects(run("firefox", "", { timeout: 100 }), { message: /silent for 100 ms/ });
});

test("a browser that is not there is refused, with the remedy", linuxOnly, async (t) => {
  const program = fakeFirefox(t, "");
  assert.equal(findBrowser("firefox"), program);
  rmSync(program);
  await assert.rejects(launch("firefox", "about:blank"), { message: /Cannot find firefox.*STRETTO_FIREFOX/ });
  assert.throws(() => findBrowser("safari"), { message: /choose from chromium, firefox, webkit/ });
});

for (const [ending, expected] of [
  ["SIGINT", [null, "SIGINT"]],
  ["SIGTERM", [null, "SIGTERM"]],
  ["exit", [7, null]],
]) {
  test(`on ${ending}, the browser's children and its profile go too`, linuxOnly, async (t) => {
    const pidFile = join(scratch, `${ending}.pid`);
    fakeFirefox(t, `sleep 60 & echo $! > "${pidFile}.new"; mv "${pidFile}.new" "${pidFile}"; wait`);
    const script = `import { launch } from "${launcher}index.js";
      await launch("firefox", "about:blank");
      process.stdin.on("data", () => process.exit(7));`;
    const owner = spawn(process.execPath, ["--input-type=module", "--eval", script]);
    t.after(() => owner.kill());
    await until(() => existsSync(pidFile));
    const pid = Number(readFileSync(pidFile, "utf8"));
    assert.ok(isRunning(pid));
    assert.equal(profiles().length, 1);

    if (ending === "exit") owner.stdin.write("\n");
    else owner.kill(ending);
    assert.deepEqual(await once(owner, "exit"), expected);
    await until(() => !isRunning(pid));
    assert.deepEqual(profiles(), []);
  });
}

/** A home and a /snap/bin of our own. Its `snap` prints its arguments, and whether Firefox's preferences are there. */
function fakeSnaps(t) {
  const home = mkdtempSync(join(scratch, "home-"));
  setVariable(t, "HOME", home);
  const bin = join(home, "root/snap/bin");
  mkdirSync(bin, { recursive: true });
  const script = (name, text) => {
    writeFileSync(join(home, "root", name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
    return join(home, "root", name);
  };
  const text = 'for arg; do echo "$arg"; if [ -f "$arg/user.js" ]; then echo preferences; fi; done >&2';
  const snap = script("snap/snap", text);
  for (const name of ["firefox", "chromium"]) symlinkSync(snap, join(bin, name));
  return { home, bin, script, plain: script("plain", text) };
}

/** The arguments that a browser is started with, and the profile among them. */
async function commandOf(t, browser, program) {
  let args;
  await t.test(program.slice(scratch.length + 12), async (t) => {
    setVariable(t, `STRETTO_${browser.toUpperCase()}`, program);
    const started = await launch(browser, "about:blank");
    args = (await started.ended).split("\n").slice(1);
    await started.close();
    assert.equal(args.at(-1), "about:blank");
  });
  return { args, profile: args.find((arg) => arg.includes("/stretto-")).replace("--user-data-dir=", "") };
}

test("Chromium is told not to start itself anew with fewer rights", linuxOnly, async (t) => {
  const { args, profile } = await commandOf(t, "chromium", fakeSnaps(t).plain);
  assert.ok(args.includes("--do-not-de-elevate"));
  assert.equal(dirname(profile), scratch);
});

test("WebKit reaches its page through a redirect, which ends with the browser", linuxOnly, async (t) => {
  const [program, argumentFile] = [join(scratch, "fake-webkit"), join(scratch, "webkit-argument")];
  writeFileSync(program, `#!/bin/sh\nprintf %s "$1" > "${argumentFile}"\n`, { mode: 0o755 });
  setVariable(t, "STRETTO_WEBKIT", program);
  // The stand-in opens no window, so any display will do where there is no Xvfb.
  setVariable(t, "DISPLAY", ":0");
  const started = await launch("webkit", "http://localhost:1/page?name=é€#part");
  t.after(started.close);
  await started.ended;
  const opened = readFileSync(argumentFile, "utf8");
  const { status, headers } = await fetch(opened, { redirect: "manual" });
  assert.deepEqual([status, headers.get("location")], [302, "http://localhost:1/page?name=%C3%A9%E2%82%AC#part"]);
  await started.close();
  await assert.rejects(fetch(opened, { redirect: "manual" }), { message: "fetch failed" });
});

test("a snap gets its profile in its own folder, by its link or by Ubuntu's script", linuxOnly, async (t) => {
  const { home, bin, script } = fakeSnaps(t);
  for (const browser of ["firefox", "chromium"]) {
    const wrapper = script(`${browser}-wrapper`, `# Checks come first.\nexec ${bin}/${browser} "$@"`);
    for (const program of [join(bin, browser), wrapper]) {
      const { args, profile } = await commandOf(t, browser, program);
      assert.equal(dirname(profile), join(home, "snap", browser, "common"));
      assert.equal(args.includes("preferences"), browser === "firefox");
      assert.deepEqual(readdirSync(dirname(profile)), []);
    }
  }
});

test("a Node process gives its answer, its error or how it died, and stays on its cores", async () => {
  const path = join(scratch, "answer.mjs");
  writeFileSync(
    path,
    `import { availableParallelism } from "node:os";
    import { answerParent } from "${launcher}parent.js";
    answerParent(async (what) => {
      if (what === "throw") throw new Error("no answer");
      if (what === "die") process.stderr.write("out of luck", () => process.exit(3));
      return what === "cores" ? availableParallelism() : new Promise(() => {});
    });`,
  );
  const ask = (what, options) => askNode(pathToFileURL(path), what, options);
  await assert.rejects(ask("throw"), { message: "Error: no answer" });
  await assert.rejects(ask("die"), { message: "The Node process exited with code 3.\nout of luck" });
  await assert.rejects(ask("hang", { signal: AbortSignal.timeout(50) }), { name: "TimeoutError" });
  const cores = pinnableCores().slice(0, 1);
  if (cores.length > 0) assert.equal(await ask("cores", { cores }), 1);
});

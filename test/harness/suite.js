// Runs the cases of one variant, one after another, inside the engine under test.
import { connect } from "stretto";
import { show } from "./difference.js";
import { settings } from "./env.js";
import { assert, declared, env, sleep, spawn } from "./kit.js";

/** Fails the case that is running. */
let interrupt;

/** Stray errors that came between two cases. */
const lateErrors = [];

function watchStrayErrors() {
  const stray = (kind, error) => interrupt(`${kind}: ${describe(error)}`);
  if (env.node) {
    process.on("uncaughtException", (error) => stray("Uncaught error", error));
    process.on("unhandledRejection", (reason) => stray("Unhandled rejection", reason));
    return;
  }
  addEventListener("error", (event) => {
    event.preventDefault();
    stray("Uncaught error", event.error ?? event.message);
  });
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    stray("Unhandled rejection", event.reason);
  });
}

/** An error's message, stack and causes. Only V8 puts the message in the stack. */
function describe(error, depth = 0) {
  if (!(error instanceof Error)) return typeof error === "string" ? error : `Thrown: ${show(error)}`;
  const stack = String(error.stack ?? "");
  const frames = (stack.includes(error.message) ? stack.split(error.message).at(-1) : stack)
    .split("\n")
    .filter(
      (line) => /:\d+:\d+/.test(line) && !/node:internal|\/(assert|suite|node-main|page-main)(-\w+)?\.js/.test(line),
    );
  const cause = error.cause !== undefined && depth < 3 ? [`Caused by ${describe(error.cause, depth + 1)}`] : [];
  return [`${error.name}: ${error.message}`, ...frames.slice(0, 8).map((line) => `  ${line.trim()}`), ...cause].join(
    "\n",
  );
}

/** The `t` that a case gets. What it registers is undone at teardown, last first. */
function createContext(cleanups) {
  const t = {
    defer(cleanup) {
      cleanups.push(cleanup);
    },
    spawn(name) {
      const worker = spawn(name);
      t.defer(() => worker.terminate());
      return worker;
    },
    link(name, options) {
      const link = connect(t.spawn(name), { ...env.options, ...options });
      t.defer(() => link.close());
      return link;
    },
  };
  return t;
}

/** Runs a case and its teardown. Returns its first failure as text, or undefined. */
async function runCase(body, timeout) {
  const failures = [];
  const step = (what, action) =>
    new Promise((resolve) => {
      const fail = (text) => {
        failures.push(text);
        end();
      };
      const timer = setTimeout(fail, timeout, `${what} did not end within ${timeout} ms.`);
      const end = () => {
        clearTimeout(timer);
        resolve();
      };
      interrupt = fail;
      (async () => action())().then(end, (error) => fail(describe(error)));
    });

  const cleanups = [];
  await step("The case", () => body(createContext(cleanups)));
  while (cleanups.length > 0) await step("The teardown", cleanups.pop());
  // Engines report an unhandled rejection in a later task.
  await step("The teardown", () => sleep(0).then(() => sleep(0)));
  interrupt = (text) => lateErrors.push(text);
  return failures[0];
}

/** A variant that is not what it claims would pass for the wrong reason. */
function checkVariant() {
  if (env.node) {
    const { deno, bun, node } = process.versions;
    const running = deno ? "deno" : bun ? "bun" : `node${Number.parseInt(node, 10)}`;
    assert(running.startsWith(env.engine), `This is ${running}, not ${env.engine}.`);
  }
  if (!env.node) assert.equal(crossOriginIsolated, settings.isolated, "crossOriginIsolated");
  assert.equal(typeof SharedArrayBuffer === "function", env.shared, "whether there is a SharedArrayBuffer");
}

/**
 * Loads `files` ({ name, url }) and runs their cases. It awaits `report({ status, name, failure })`, where status is
 * "started", "passed", "failed" or "inapplicable"; so a case that freezes or kills the thread is known by name.
 */
export async function runSuite({ files, timeout }, report) {
  checkVariant();
  interrupt = (text) => lateErrors.push(text);
  watchStrayErrors();
  for (const file of files) {
    const failure = await runCase(() => import(file.url), Math.max(timeout, 10_000));
    if (failure) await report({ status: "failed", name: `${file.name}: loading`, failure });
    for (const { name: title, body, needs } of declared.splice(0)) {
      const name = `${file.name}: ${title}`;
      if (!name.toLowerCase().includes(settings.grep.toLowerCase())) continue;
      if (!needs(env)) {
        await report({ status: "inapplicable", name });
        continue;
      }
      await report({ status: "started", name });
      const failure = await runCase(body, timeout);
      await report({ status: failure ? "failed" : "passed", name, failure });
      for (const failure of lateErrors.splice(0)) await report({ status: "failed", name: `around ${name}`, failure });
    }
  }
}

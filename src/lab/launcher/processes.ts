// Starts and ends every child process of the lab: browsers, sessions, trials and helpers.
// Suites that also run in pages import this file, so it takes Node's modules only when it is called.
import type { ChildProcess, Serializable } from "node:child_process";
import { runByExit } from "./exit.ts";
import type { Reply } from "./parent.ts";

/** How much of a program's standard error is kept to explain its end, in characters. */
const LOG_TAIL = 2000;

/** How to start a program. */
export interface ProcessOptions {
  env?: NodeJS.ProcessEnv;
  /** Holds it, and all that it starts, to these cores. See `pinnableCores`. */
  cores?: readonly number[];
  /** Gives it a process group of its own, so that its children are ended with it. */
  group?: boolean;
  /** Gives it a channel for `process.send`. */
  ipc?: boolean;
}

/** A running program. */
export interface Child {
  readonly process: ChildProcess;
  /** Resolves when the program has ended or failed to start, with words that say how. */
  readonly ended: Promise<string>;
  kill(signal?: NodeJS.Signals): void;
}

function endOf(child: ChildProcess): Promise<string> {
  let log = "";
  child.stdout?.resume();
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    log = (log + text).slice(-LOG_TAIL);
  });
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(`could not be started: ${error.message}`));
    child.on("exit", (code, signal) => {
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      // The end of its log may still be in the pipe. But its children can hold the pipe open for ever, so do not wait long.
      const report = (): void => resolve(`${how}.\n${log}`.trim());
      const timer = setTimeout(report, 100);
      child.on("close", () => {
        clearTimeout(timer);
        report();
      });
    });
  });
}

/** Starts a program. The caller must end it, also when this process exits: see `runByExit`. */
export function startProcess(program: string, args: readonly string[], options: ProcessOptions = {}): Child {
  const { spawn, spawnSync } = process.getBuiltinModule("node:child_process");
  const { env, cores, group, ipc } = options;
  const windows = process.platform === "win32";
  const [command, ...rest] = [...(cores ? ["taskset", "-c", cores.join(",")] : []), program, ...args];
  const child = spawn(command, rest, {
    env,
    detached: group && !windows,
    serialization: "advanced",
    stdio: ["ignore", "pipe", "pipe", ipc ? "ipc" : "ignore"],
  });
  const kill = (signal: NodeJS.Signals = "SIGKILL"): void => {
    if (child.pid === undefined) return;
    try {
      if (!group) child.kill(signal);
      else if (windows) spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
      else process.kill(-child.pid, signal);
    } catch {
      // The whole group has ended already.
    }
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  return { process: child, ended: endOf(child), kill };
}

/** How to start a Node script. */
export interface NodeOptions extends Pick<ProcessOptions, "cores"> {
  /** Node's own arguments, and the script's. */
  nodeArgs?: readonly string[];
  args?: readonly string[];
  /** Kills the process. */
  signal?: AbortSignal;
}

/** A running Node script. */
export interface NodeChild extends Child {
  /** A message to a process that has died is lost, and `ended` says why. */
  send(message: Serializable): void;
  /** Puts a question to the script's `answerParent`, one at a time. Rejects if the process ends first. */
  ask<Answer>(question: Serializable): Promise<Answer>;
}

/** Starts a Node script, which is killed at the latest when this process exits or is interrupted. */
export function startNode(script: URL, { cores, nodeArgs = [], args = [], signal }: NodeOptions = {}): NodeChild {
  signal?.throwIfAborted();
  const path = process.getBuiltinModule("node:url").fileURLToPath(script.href);
  const child = startProcess(process.execPath, [...nodeArgs, path, ...args], { cores, ipc: true });
  const kill = runByExit(() => {
    signal?.removeEventListener("abort", kill);
    child.kill();
  });
  signal?.addEventListener("abort", kill);
  child.ended.then(kill);

  const send = (message: Serializable): void => void child.process.send?.(message, () => {});
  const ask = <Answer>(question: Serializable): Promise<Answer> =>
    new Promise((resolve, reject) => {
      child.process.once("message", (reply: Reply) =>
        "error" in reply ? reject(new Error(reply.error)) : resolve(reply.answer as Answer),
      );
      child.ended.then((how) => reject(signal?.reason ?? new Error(`The Node process ${how}`)));
      send(question);
    });
  return { ...child, kill, send, ask };
}

/** Puts one question to a new Node process. The process is gone when this settles. */
export async function askNode<Answer>(script: URL, question: Serializable, options?: NodeOptions): Promise<Answer> {
  const child = startNode(script, options);
  try {
    return await child.ask<Answer>(question);
  } finally {
    child.kill();
    await child.ended;
  }
}

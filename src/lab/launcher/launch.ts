import type { Server } from "../server/index.ts";
import { type LaunchOptions, prepareCommand } from "./commands.ts";
import { runByExit } from "./exit.ts";
import { type BrowserName, browserVariable, findBrowser, findOnPath } from "./find.ts";
import { type Child, startProcess } from "./processes.ts";
import { createProfile, removeProfile } from "./profile.ts";
import { startRedirect } from "./redirect.ts";

/** A running browser. It is also closed when this process exits or is interrupted. */
export interface Browser {
  /** Resolves when the browser has ended, for whatever reason, with words that say how. */
  readonly ended: Promise<string>;
  /** Kills the browser with all its processes, and removes its profile. Safe to call twice. */
  close(): Promise<void>;
}

/** How long a virtual display may take to start, in ms. */
const DISPLAY_TIMEOUT = 30_000;

/** Opens `url` in a browser with a fresh profile and no visible window. No driver is attached, to spare the timing. */
export async function launch(name: BrowserName, url: string, options: LaunchOptions = {}): Promise<Browser> {
  const { cores } = options;
  const program = findBrowser(name);
  if (!program) throw new Error(`Cannot find ${name}: install it, or set ${browserVariable(name)} to its program.`);

  const profile = createProfile(program);
  let display: Child | undefined;
  let redirect: Server | undefined;
  let browser: Child | undefined;
  const stop = runByExit(() => {
    browser?.kill();
    // Asked politely, the display removes its socket.
    display?.kill("SIGTERM");
    removeProfile(profile);
  });
  const close = async (): Promise<void> => {
    stop();
    await Promise.all([browser?.ended, display?.ended, redirect?.close()]);
    // A process can still write between the signal and its end.
    removeProfile(profile);
  };

  try {
    const command = prepareCommand(name, profile, options);
    const env = { ...process.env, ...command.env };
    if (name === "webkit") {
      display = startDisplay(cores);
      if (display) Object.assign(env, { DISPLAY: await displayName(display), GDK_BACKEND: "x11" });
      if (/^https?:/.test(url)) redirect = await startRedirect(url);
    }
    const args = [...command.args, ...(options.args ?? []), redirect?.origin ?? url];
    browser = startProcess(program, args, { env, cores, group: true });
    return { ended: browser.ended, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** WebKitGTK has no headless mode. It gets a virtual display, or failing that the user's own. */
function startDisplay(cores?: readonly number[]): Child | undefined {
  const xvfb = findOnPath("Xvfb");
  // With -displayfd the server picks a free number itself; `xvfb-run -a` races when two start together.
  const args = ["-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"];
  if (xvfb) return startProcess(xvfb, args, { cores, group: true });
  if (process.env.DISPLAY || process.env.WAYLAND_DISPLAY) return undefined;
  throw new Error("WebKit needs a display: install Xvfb (the package xvfb), or set DISPLAY.");
}

function displayName(display: Child): Promise<string> {
  return new Promise((resolve, reject) => {
    const fail = (how: string): void => reject(new Error(`WebKit's display, Xvfb, ${how}`));
    let printed = "";
    display.process.stdout?.on("data", (chunk) => {
      printed += chunk;
      if (printed.endsWith("\n")) resolve(`:${printed.trim()}`);
    });
    display.ended.then(fail);
    setTimeout(fail, DISPLAY_TIMEOUT, `did not start in ${DISPLAY_TIMEOUT} ms.`).unref();
  });
}

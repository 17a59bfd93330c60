// The folder in which a browser keeps its files for one run.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";

/** A larger file is a browser itself, and no script that starts one. */
const MAX_SCRIPT_BYTES = 64 * 1024;

/** The name of the snap package that a program starts, if it starts one. */
function snapOf(program: string): string | undefined {
  // /snap/bin/NAME is a link to the program `snap`, which runs the package of the link's name.
  if (basename(realpathSync(program)) === "snap") return basename(program);
  // Ubuntu's /usr/bin/firefox and /usr/bin/chromium-browser are scripts that end by running such a link.
  if (statSync(program).size > MAX_SCRIPT_BYTES) return undefined;
  return /^\s*exec \S*\/snap\/bin\/([\w-]+)/m.exec(readFileSync(program, "utf8"))?.[1];
}

/**
 * Makes an empty profile that the browser can reach. A snap has a /tmp of its own, and so would not see one in the
 * system's temporary folder. It can always use ~/snap/NAME/common.
 */
export function createProfile(program: string): string {
  const snap = process.platform === "linux" && snapOf(program);
  const parent = snap ? join(homedir(), "snap", snap, "common") : tmpdir();
  if (snap) mkdirSync(parent, { recursive: true, mode: 0o700 });
  return mkdtempSync(join(parent, "stretto-"));
}

/** Removes a profile, though its browser may still be dying. */
export function removeProfile(profile: string): void {
  for (let attempts = 5; ; ) {
    try {
      rmSync(profile, { recursive: true, force: true, maxRetries: 2, retryDelay: 20 });
      return;
    } catch (error) {
      // A dying process has added a file since the directory was listed.
      if (--attempts === 0) throw error;
    }
  }
}

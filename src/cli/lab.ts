// `stretto lab`
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { renderUnicodeCompact } from "../lab/libraries/uqr.ts";
import { type Lab, type LabOptions, startLab } from "../lab/server/lab.ts";
import { EVERY_ADDRESS } from "../lab/server/network.ts";

const DEFAULT_PORT = 4173;

const HELP = `Usage: stretto lab [--port PORT] [--out DIR] [--host [ADDRESS]]

Serves the lab's page with the headers that shared memory needs, and stores what the page measures.

  --port PORT       The port to listen on: ${DEFAULT_PORT} by default, 0 for any free one.
  --out DIR         Where results go, for \`stretto report DIR\`: results by default.
  --host [ADDRESS]  Serve phones and other machines too: over HTTPS, and only to those who have the printed
                    link or its QR code. Listens on ADDRESS, or else on every IPv4 address of this machine.
  -h, --help        Show this text.

Without --host only this machine can connect. Ctrl+C stops the server.`;

const OPTIONS = {
  help: { type: "boolean", short: "h" },
  port: { type: "string", default: String(DEFAULT_PORT) },
  out: { type: "string", default: "results" },
  host: { type: "string" },
} as const;

/** The server that the arguments ask for, or nothing if they ask for help. */
export function readOptions(args: string[]): LabOptions | undefined {
  // parseArgs knows no optional values.
  const isBare = (arg: string, at: number): boolean => arg === "--host" && (args[at + 1] ?? "-").startsWith("-");
  const filled = args.map((arg, at) => (isBare(arg, at) ? `--host=${EVERY_ADDRESS}` : arg));
  const { help, port, out, host } = parseArgs({ args: filled, options: OPTIONS }).values;
  if (help) return undefined;
  if (!/^\d+$/.test(port) || Number(port) > 65535) throw new Error(`--port takes 0 to 65535, not "${port}".`);
  if (out === "") throw new Error("--out takes a folder.");
  if (host !== undefined && !/^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i.test(host)) {
    throw new Error(`--host takes an address or name of this machine, with no scheme or port, not "${host}".`);
  }
  // npm runs scripts in the package's folder, and keeps the user's own in INIT_CWD.
  return { port: Number(port), out: resolve(process.env.INIT_CWD ?? ".", out), host };
}

function explain({ code, syscall, message }: NodeJS.ErrnoException, { port, host }: LabOptions): string {
  if (code === "EADDRINUSE")
    return `Port ${port} is in use. Choose another with --port, or any free one with --port 0.`;
  if (code === "EACCES" && syscall === "listen") return `Port ${port} needs privileges. Choose one above 1023.`;
  if (code === "EADDRNOTAVAIL" || syscall === "getaddrinfo") return `${host} is no address of this machine.`;
  return message;
}

function announce({ urls: [url, ...others], fingerprint }: Lab, out: string): void {
  const lines = [`The lab is at ${url}`, ...others.map((other) => `       and at ${other}`)];
  if (fingerprint) {
    // Explicit colours keep the code dark on light whatever the terminal's theme.
    const colour = process.stdout.isTTY && process.stdout.hasColors();
    const code = renderUnicodeCompact(url, { border: 2 });
    lines.push("", colour ? code.replace(/^.+$/gm, "\u001b[97;40m$&\u001b[0m") : code, "");
    lines.push(
      "The certificate is self-signed, so the browser will warn once. Its SHA-256 fingerprint is",
      fingerprint,
    );
  }
  console.log([...lines, `Results go to ${out}. Ctrl+C stops the server.`].join("\n"));
}

function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

/** Serves the lab until the process is interrupted, and returns the exit code. */
export async function run(args: string[]): Promise<number> {
  let options: LabOptions | undefined;
  try {
    options = readOptions(args);
  } catch (error) {
    console.error(`${(error as Error).message}\nSee stretto lab --help.`);
    return 2;
  }
  if (!options) {
    console.log(HELP);
    return 0;
  }
  let stored = 0;
  const onStored = (path: string): void => {
    stored++;
    console.log(`Stored ${path}`);
  };
  let lab: Lab;
  try {
    lab = await startLab({ ...options, onStored });
  } catch (error) {
    console.error(`Cannot start the lab. ${explain(error as Error, options)}`);
    return 1;
  }
  const stopped = interrupted();
  announce(lab, options.out);
  await stopped;
  await lab.close();
  if (stored > 0) console.log(`\nFor plots and advice across devices: stretto report "${options.out}"`);
  return 0;
}

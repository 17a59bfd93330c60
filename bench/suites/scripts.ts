// Figures that come from a script with a command of its own. Each line that it prints is a row.
import { pathToFileURL } from "node:url";
import { startNode } from "../../src/lab/launcher/processes.ts";
import type { Case, Suite } from "./cases.ts";

/** `path` is relative to the clone, where npm runs. `full` or `quick` is the script's last argument. */
function script(name: string, path: string, fixed: string[] = [], full?: number, quick?: number): Case {
  return {
    name,
    async measure(context) {
      const args = full ? [...fixed, String(context.quick ? quick : full)] : fixed;
      const child = startNode(pathToFileURL(path), { args, signal: context.signal });
      let printed = "";
      child.process.stdout?.setEncoding("utf8").on("data", (text: string) => {
        printed += text;
      });
      const how = await child.ended;
      if (child.process.exitCode !== 0) throw new Error(`${path} ${how}\n${printed}`.trim());
      const rows = printed.trim().split("\n");
      return {
        tables: [{ title: ["node", path, ...args].join(" "), columns: ["Output"], rows: rows.map((row) => [row]) }],
      };
    },
  };
}

/** The demos that are measured from outside. The lab's own suite `frames` measures that one. */
export const demos: Suite = {
  name: "demos",
  about: "the audio demo in Chromium, and the server demo",
  cases: ["plain", "stretto"].flatMap((mode) => [
    script(`audio, ${mode}`, "bench/demos.js", ["audio", mode], 60, 3),
    script(`server, ${mode}`, "bench/demos.js", ["server", mode], 30, 3),
  ]),
};

/** `npm run size`. */
export const size: Suite = {
  name: "size",
  about: "the bundles of an app, minified and gzipped",
  cases: [script("bundles", "scripts/size.js")],
};

/** `npm run soak`. */
export const soak: Suite = {
  name: "soak",
  about: "a pool whose workers die at random, with every call accounted for",
  // It prints nothing until its end.
  entries: () => [{ test: "soak", timeout: 3_600_000 }],
  measure: script("soak", "test/pool/soak.js", ["--calls"], 10_000_000, 20_000).measure,
};

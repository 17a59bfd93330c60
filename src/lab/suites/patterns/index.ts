import { currentEnvironment } from "../../run/environment.ts";
import type { Suite } from "../suite.ts";
import { trialFolder } from "./launch.ts";
import { PATTERNS } from "./patterns.ts";
import { measurePatterns, ROUNDS } from "./rounds.ts";
import { patternTables } from "./tables.ts";
import { WAY, waysIn } from "./ways.ts";

/** What `npm start` runs. */
export const patterns: Suite = {
  name: "patterns",
  about: "Calls as apps make them, from a cold start: Stretto, postMessage and comlink",
  async measure({ entry: { seed, timeBox }, quick, signal, progress, cpuUrl }) {
    const folder = trialFolder();
    const ways = waysIn(folder);
    const rounds = quick ? ROUNDS.quick : ROUNDS.full;
    const options = { patterns: PATTERNS, ways, folder, rounds, timeBox, seed, cpuUrl, signal, onProgress: progress };
    const results = await measurePatterns(options);
    const skipped = results.flatMap(({ pattern, skipped }) =>
      skipped ? { name: pattern.title, reason: skipped } : [],
    );
    if (!ways.some(({ name }) => name === WAY.comlink)) {
      skipped.push({ name: WAY.comlink, reason: "In Node, it is measured only in a clone of Stretto." });
    }
    const { browser, cores } = currentEnvironment();
    const measured = results.filter((result) => !result.skipped);
    return { tables: patternTables(measured, ["node", "chromium"].includes(browser) && cores > 1), skipped };
  },
};

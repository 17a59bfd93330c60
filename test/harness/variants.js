// The engines, and the conditions under which each must keep the contract.
import { BROWSERS } from "../../dist/lab/launcher/index.js";
import { RUNTIMES, WITH_WEB_WORKERS } from "./runtimes.js";

export const ENGINES = [...RUNTIMES, ...BROWSERS];

const usual = {
  engines: ENGINES,
  isolated: true,
  shared: true,
  options: {},
  removeWaitAsync: false,
  webWorkers: false,
};

export const VARIANTS = {
  shared: usual,
  message: { ...usual, options: { transport: "message" } },
  "web-shared": { ...usual, engines: WITH_WEB_WORKERS, webWorkers: true },
  "web-message": { ...usual, engines: WITH_WEB_WORKERS, webWorkers: true, options: { transport: "message" } },
  // Stretto never uses WebKit's `waitAsync`.
  "no-wait-async": { ...usual, engines: ["node", "chromium", "firefox"], removeWaitAsync: true },
  "not-isolated": { ...usual, engines: BROWSERS, isolated: false, shared: false },
  "no-shared-buffer": { ...usual, engines: ["webkit"], shared: false },
};

/**
 * To save time, `npm test` runs only the cases of starting, closing and dying in these variants. Each engine still runs
 * every case with shared memory and without, and on each kind of worker.
 */
const BRIEF = {
  node22: ["message"],
  node24: ["message"],
  node26: ["message"],
  deno: ["shared", "web-message"],
  bun: ["shared", "web-message"],
  chromium: ["no-wait-async"],
  firefox: ["message"],
  webkit: ["message", "no-shared-buffer"],
};

export function briefGrep({ engine, variant }) {
  return BRIEF[engine]?.includes(variant) ? "failures:" : "";
}

/** The settings of the chosen variants, in groups that can share one start of an engine. */
export function planRuns(engines, variants) {
  const groups = new Map();
  for (const engine of engines) {
    for (const variant of variants) {
      const { engines: applicable, ...conditions } = VARIANTS[variant];
      if (!applicable.includes(engine)) continue;
      const key = RUNTIMES.includes(engine)
        ? `${engine} ${variant}`
        : `${engine} ${conditions.isolated} ${conditions.shared}`;
      groups.set(key, [...(groups.get(key) ?? []), { engine, variant, ...conditions }]);
    }
  }
  return [...groups.values()];
}

// Each folder here is named for a release's commit, and holds what that release wrote. None of it is ever written again.
//
//   api/           its snapshots of the public API
//   programs/      the input of its compiler, and compiled/ the output of `stretto compile programs --out compiled`
//   plans/         the output of `stretto bench PLAN --check`
//   results/       the output of `stretto bench plans/mixed.json --quick --device fixture`
//   reading.json   what its `readResults` made of results/, through `plain`
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

export const RELEASES = readdirSync(new URL(".", import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

export const pathIn = (release, path) => fileURLToPath(new URL(`${release}/${path}`, import.meta.url));

export const readText = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");

/** Results as JSON keeps them, with maps and typed arrays as lists, and with each session's path cut to its last part. */
export function plain(results) {
  const replace = (key, part) => {
    if (key === "session" && part) return basename(part);
    return part instanceof Map || ArrayBuffer.isView(part) ? [...part] : part;
  };
  return JSON.parse(JSON.stringify(results, replace));
}

/** The paths at which `now` lacks or changes something of `old`. An object may gain fields, but a list no items. */
export function losses(old, now, path = "") {
  // A release's CSV reader could round the last bit of a number the wrong way.
  if (typeof old === "number" && typeof now === "number" && Math.abs(now - old) <= Math.abs(old) * 1e-15) return [];
  if (Object(old) !== old || Object(now) !== now) return Object.is(old, now) ? [] : [path];
  if (Array.isArray(old) && old.length !== now.length) return [`${path}.length`];
  return Object.keys(old).flatMap((key) => losses(old[key], now[key], `${path}.${key}`));
}

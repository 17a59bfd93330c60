// Counts what the shipped package does on this thread, with V8's precise coverage. Import it before the package.
import { readFileSync } from "node:fs";
import { Session } from "node:inspector";
import { SourceMap } from "node:module";

const DIST = new URL("../../dist/", import.meta.url).href;

const session = new Session();
session.connect();

/** A session on its own thread answers before `post` returns. */
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (error, result) => {
    if (error) throw error;
    answer = result;
  });
  return answer;
}

ask("Profiler.enable");
ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

/**
 * What has run since the last count: the package's modules, the functions that were entered, and `steps`,
 * the number of times that any function, branch or loop body was.
 */
export function takeCount() {
  const scripts = ask("Profiler.takePreciseCoverage").result.filter(({ url }) => url.startsWith(DIST));
  const functions = scripts.flatMap(({ url, functions }) => functions.map(({ ranges }) => ({ url, ranges })));
  return {
    modules: scripts.map(({ url }) => url.slice(DIST.length)).sort(),
    entered: functions.filter(({ ranges }) => ranges[0].count > 0),
    steps: functions.flatMap(({ ranges }) => ranges).reduce((sum, { count }) => sum + count, 0),
  };
}

/** Where a function of `entered` is in the source, and how that line starts. The bundle has shortened many names. */
export function describeFunction({ url, ranges }) {
  const lines = readFileSync(new URL(url), "utf8").slice(0, ranges[0].startOffset).split("\n");
  const map = JSON.parse(readFileSync(new URL(`${url}.map`), "utf8"));
  const { originalSource, originalLine } = new SourceMap(map).findEntry(lines.length - 1, lines.at(-1).length);
  const text = readFileSync(new URL(originalSource, url), "utf8").split("\n")[originalLine];
  return `${originalSource.replace("../src/", "")}:${originalLine + 1} ${text.trim().slice(0, 50)}`;
}

// Runs the cases whose names have the query's `grep` in them, and then goes on to the pages that need a tab of their own.
import { frameCases } from "./frames.cases.js";
import { query, replaceByRedirect, report, runCase } from "./kit.js";
import { sharedWorkerCases } from "./shared-worker.cases.js";

async function runAll() {
  for (const [name, body] of Object.entries({ ...frameCases, ...sharedWorkerCases })) {
    if (!name.includes(query.get("grep"))) continue;
    await runCase(name, body);
    document.body.replaceChildren();
  }
  if (isSecureContext) replaceByRedirect("/isolated.html?isolated");
  else await report({ isDone: true });
}

runAll();

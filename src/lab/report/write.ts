import { createHash, randomUUID } from "node:crypto";
import { readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { readResults } from "../analysis/folder.ts";
import type { Results } from "../analysis/model.ts";
import { assetUrl } from "../run/assets.ts";
import { renderDocument } from "./document.ts";

/** How to write a report. */
export interface ReportOptions {
  /** Whether the switch that trims to 5-95% starts on. Default false. */
  trim?: boolean;
  /** The folder's results, if they have been read already. */
  results?: Results;
}

const asset = (name: string): Promise<string> => readFile(assetUrl(name), "utf8");

/** Writes report.html into a folder of results, and returns its path. Files that cannot be read are listed in it. */
export async function writeReport(folder: string, { trim = false, results }: ReportOptions = {}): Promise<string> {
  const [script, ...styles] = await Promise.all(["report.page.js", "theme.css", "layout.css", "report.css"].map(asset));
  const text = renderDocument(results ?? (await readResults(folder)), {
    name: basename(resolve(folder)),
    trim,
    style: styles.join("\n"),
    script,
    scriptHash: createHash("sha256").update(script).digest("base64"),
  });
  // By way of a second name, so that a failure leaves the last report whole.
  const [path, draft] = [join(folder, "report.html"), join(folder, `.report-${randomUUID()}`)];
  try {
    await writeFile(draft, text);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  return path;
}

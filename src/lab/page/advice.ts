import { advise } from "../analysis/index.ts";
import { adviceMarkup, findingsMarkup } from "../report/answer.ts";
import { byId } from "../report/dom.ts";
import { html } from "../report/html.ts";
import type { EntryResult } from "../results/format.ts";
import type { Kept } from "./archive.ts";

let shown = "";

/** The latest result of each entry. One from a hidden tab does not displace an earlier one that can be used. */
function latest(all: readonly Kept[]): EntryResult[] {
  const results = all.map(({ result }) => result).filter(({ status }) => status === "ok");
  const newest = new Set(new Map(results.map((one) => [`${one.key} ${one.hidden}`, one])).values());
  // All are from this device, whatever it was called at the time.
  return results.filter((one) => newest.has(one)).map((one) => ({ ...one, environment: results[0].environment }));
}

/** Shows what the results advise. Returns whether they advise anything. */
export function showAdvice(all: readonly Kept[]): boolean {
  const [advice] = advise(latest(all));
  const advises = advice !== undefined && advice.loads.length > 0;
  const judges = advice?.findings.some(({ endToEnd, transport }) => (endToEnd.ratio ?? transport.ratio) !== undefined);
  byId("advice").hidden = !advises && !judges;
  const findings =
    judges && html`<details><summary>Do the thesis's findings hold here?</summary>${findingsMarkup(advice)}</details>`;
  const { text } = html`${advice && adviceMarkup(advice)}${findings}`;
  // Drawing the same advice again would close what the user has opened.
  if (text !== shown) byId("advice-body").innerHTML = shown = text;
  return advises;
}

// The advice as markup, for the lab's page and its reports alike.
import type { Advice, Choice, Crossover, FamilyAdvice, Fit } from "../analysis/advice.ts";
import type { Evidence } from "../analysis/findings.ts";
import { counted, groupBy, type Payload } from "../analysis/model.ts";
import { formatRatio, formatTime } from "../measure/format.ts";
import { formatBytes } from "../payloads/spec.ts";
import { badge, type Content, html, type Markup, note } from "./html.ts";
import { recipeOf } from "./recipes.ts";
import { HELD, table } from "./tables.ts";
import { formatEstimate } from "./units.ts";

/** Neighbouring sizes for which one method is recommended. */
interface Range {
  method: string;
  choices: Choice[];
}

/** A noisy run can tie with anything, so a range also ends where its method takes this many times the best time. */
const FAR_BEHIND = 1.1;

const placeOf = ({ ranking }: Choice, wanted: string): number => ranking.findIndex(({ method }) => method === wanted);

/** How many times as long as the fastest method another takes. */
const lagOf = (choice: Choice, method: string): number =>
  choice.ranking[placeOf(choice, method)].time.value / choice.time.value;

/** As sizes rise, a method stays recommended while it is the fastest, or level with the fastest and close to it. */
function rangesOf(choices: Choice[]): Range[] {
  const ranges: Range[] = [];
  for (const choice of choices) {
    const last = ranges.at(-1);
    const isLevel = last && choice.ties.includes(last.method) && lagOf(choice, last.method) < FAR_BEHIND;
    if (isLevel || last?.method === choice.method) last.choices.push(choice);
    else ranges.push({ method: choice.method, choices: [choice] });
  }
  return ranges;
}

/** Floats and records are given by their number, and all else in bytes. */
function sizeOf({ spec, bytes }: Payload): string {
  if (spec && "count" in spec) return counted(spec.count, spec.kind === "records" ? "record" : "float");
  return formatBytes(bytes);
}

/** How `method` fared on one payload, unless it won clearly. */
function standing(choice: Choice, method: string): Content {
  const at = `At ${sizeOf(choice.payload)}`;
  if (choice.method === method) {
    return choice.ties.length > 0 && html`<small>${at}: no clear difference from ${choice.ties.join("; ")}.</small>`;
  }
  return html`<small>${at}: place ${placeOf(choice, method) + 1} of ${choice.ranking.length}, and
${formatRatio({ value: lagOf(choice, method) })} as long as ${choice.method}, which is no clear difference.</small>`;
}

function rangeRow({ method, choices }: Range): Markup {
  const [low, high] = [choices[0], choices[choices.length - 1]].map(({ payload }) => sizeOf(payload));
  return html`<div><dt>${low === high ? low : `${low.replace(/ (float|record)s?$/, "")} to ${high}`}</dt>
<dd><strong>${method}</strong>${choices.length === 1 && ` in ${formatTime(choices[0].time.value)}`}${choices.map((choice) => standing(choice, method))}</dd></div>`;
}

function crossover({ from, to, below, above, bytes }: Crossover): Markup {
  const unit =
    above.spec && "count" in above.spec ? above.bytes / above.spec.count : 1024 ** Math.floor(Math.log2(bytes) / 10);
  const amount = Number((bytes / unit).toPrecision(2));
  const spec = above.spec && { ...above.spec, ...("count" in above.spec && { count: Math.round(amount) }) };
  const size = sizeOf({ ...above, spec, bytes: amount * unit });
  const between = `between ${sizeOf(below)} and ${sizeOf(above)}`;
  return html`<li>${to} overtakes ${from} near <strong>${size}</strong> (${between}).</li>`;
}

function budgetTile({ budget, largest, openEnded }: Fit): Markup {
  const size = largest ? `${openEnded ? "≥ " : ""}${sizeOf(largest.payload)}` : "none";
  return html`<div><dt>${budget.name.replace(/^an? /, "")}<br>${budget.time} ms</dt><dd><strong>${size}</strong>
${largest && html`<small>${largest.method}<br>p99 ${formatTime(largest.p99)}</small>`}</dd></div>`;
}

/** Why a tile names another method than the one recommended for its payload, if it does. */
function whyAnother({ largest }: Fit, ranges: Range[]): string[] {
  return ranges.flatMap(({ method, choices }) => {
    const choice = choices.find(({ payload }) => payload === largest?.payload);
    if (!choice || !largest || largest.method === method) return [];
    const { p99 } = choice.ranking[placeOf(choice, method)];
    const rival = p99 === undefined ? "has too few single round trips for one" : `has ${formatTime(p99)}`;
    const lowest = `At ${sizeOf(choice.payload)}, ${largest.method} has the lowest p99, and ${method} ${rival}.`;
    return `A budget goes by the slow round trips, and the advice above by the typical one. ${lowest}`;
  });
}

function howTo(method: string, { names, spec }: FamilyAdvice, open: boolean): Content {
  const recipe = recipeOf(names[method], spec?.kind);
  if (!recipe) return false;
  const files = Object.entries(recipe.files).map(
    ([name, code]) => html`<figure><figcaption>${name}<button type="button" data-copy>Copy</button></figcaption>
<pre class="scroll" tabindex="0"><code>${code}</code></pre></figure>`,
  );
  return html`<details class="recipe"${open && " open"}><summary>How to use ${method}</summary>
<p>${recipe.sentence} <a href="${recipe.link.href}" target="_blank" rel="noreferrer">${recipe.link.text}</a></p>${files}</details>`;
}

const isOwn = ({ spec }: FamilyAdvice): boolean => spec?.kind === "json";

function familyCard(advice: FamilyAdvice, title = advice.family, open = false): Markup {
  const { choices, crossovers, fits, failures } = advice;
  const ranges = rangesOf(choices);
  const named = new Set([...ranges, ...fits.flatMap(({ largest }) => largest ?? [])].map(({ method }) => method));
  const rows = choices.map(({ payload, method, time, ties, next, blocked }) => [
    payload.label,
    html`${method}${ties.length > 0 && html`<small>or ${ties.join("; ")}</small>`}`,
    formatEstimate(time),
    formatTime(blocked),
    next ? html`${next.method}<small>${formatRatio(next.ratio)} as long</small>` : html`-`,
  ]);
  const columns = ["Payload", "Best", "Round trip (95% interval)", "Main thread held", "Next, clearly slower"];
  return html`<article class="card family"><h3>${title}</h3>
<dl class="picks">${ranges.map(rangeRow)}</dl>
${failures.map((failure) => html`<p class="notice warn">${failure}</p>`)}
${crossovers.length > 0 && html`<ul class="crossovers">${crossovers.map(crossover)}</ul>`}
${
  fits.length > 0
    ? html`<h4>Largest payload whose p99 fits</h4><dl class="fits">${fits.map(budgetTile)}</dl>`
    : note("No time budgets: too few single round trips for a p99.")
}
${[...new Set(fits.flatMap((fit) => whyAnother(fit, ranges)))].map(note)}
${[...named].map((method, index) => howTo(method, advice, open && index === 0))}
${rows.length > 0 && html`<details><summary>Each payload</summary>${table(title, columns, rows)}${note(HELD)}</details>`}
</article>`;
}

function headline(load: string, choices: Choice[]): Content {
  if (choices.length === 0) return false;
  const clear = choices.filter(({ ties }) => ties.length === 0);
  const [leader] = [...groupBy(clear, ({ method }) => method)].sort(([, a], [, b]) => b.length - a.length);
  const payloads = counted(choices.length, "payload");
  if (!leader) return html`<p class="lead">With ${load}, no one method is clearly the fastest on ${payloads}.</p>`;
  const [name, wins] = leader;
  const tied = choices.filter(({ ties, method }) => ties.length > 0 && [method, ...ties].includes(name)).length;
  const lost = choices.filter((choice) => placeOf(choice, name) > 0 && !choice.ties.includes(name)).length;
  return html`<p class="lead">With ${load}, <strong>${name}</strong> is clearly the fastest on ${wins.length} of
${payloads}${tied > 0 && `, ${lost > 0 ? "" : "and "}level with the fastest on ${tied}`}${lost > 0 && `, and clearly slower on ${lost}`}.</p>`;
}

/** What to use in one place: for the user's own data, and then for the lab's payloads under each load. */
export function adviceMarkup({ loads, omissions }: Advice): Markup {
  const own = loads.flatMap(({ load, families }) => families.filter(isOwn).map((family) => ({ load, family })));
  const ownCards = own.map(({ load, family }, index) =>
    familyCard(family, `Your data: ${family.family}, with ${load}`, index === 0),
  );
  const general = loads
    .map(({ load, families }) => ({ load, families: families.filter((family) => !isOwn(family)) }))
    .filter(({ families }) => families.length > 0)
    .map(({ load, families }, index) => {
      const choices = families.flatMap((family) => family.choices);
      const body = html`${headline(load, choices)}<div class="grid">${families.map((one) => familyCard(one))}</div>`;
      return index === 0 ? body : html`<details><summary>With ${load}</summary>${body}</details>`;
    });
  const closing =
    loads.length > 0
      ? html`<p class="note">Times are round trips, from value in hand to value in hand. p99 is the time that 99 in 100
of them stay within. “≥” means that no larger payload has enough samples for a p99.</p>`
      : html`<p class="card">No advice yet: it needs enough end-to-end results, which count all that an app pays for. Run a
plan with <code>"timing": "end-to-end"</code>.</p>`;
  return html`${own.length > 0 && html`<div class="grid own">${ownCards}</div>`}${general}${closing}
${omissions.length > 0 && html`<h4>Left out of the advice</h4><ul class="note">${omissions.map((text) => html`<li>${text}</li>`)}</ul>`}`;
}

function evidence({ verdict, agree, disagree, unclear, ratio }: Evidence): Markup {
  const detail = ratio && `${formatRatio({ value: ratio })}; ${agree} for, ${disagree} against, ${unclear} unclear`;
  return html`${badge(verdict)}${detail && html`<small>${detail}</small>`}`;
}

/** The thesis's findings in one place. */
export function findingsMarkup({ findings }: Advice): Markup {
  const rows = findings.map(({ claim, basis, endToEnd, transport }) => [
    html`<strong>${claim}</strong><small>${basis}</small>`,
    evidence(endToEnd),
    evidence(transport),
  ]);
  return html`<div class="card findings">${table("Findings", ["Finding", "End to end", "Transport only"], rows)}</div>`;
}

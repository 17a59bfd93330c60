import { type Advice, adviseSeries } from "../analysis/advice.ts";
import { counted, type Gap, groupBy, type Results } from "../analysis/model.ts";
import { adviceMarkup, findingsMarkup } from "./answer.ts";
import { reportJson } from "./data.ts";
import { badge, type Content, html, type Markup } from "./html.ts";
import { table, titledTable } from "./tables.ts";

/** What a report is made of, besides the results. */
export interface DocumentParts {
  /** The name of the folder. */
  name: string;
  /** Whether the switch for trimming starts on. */
  trim: boolean;
  style: string;
  script: string;
  /** The script's SHA-256 in base64. The document lets no other script run. */
  scriptHash: string;
}

/** Filters come from the address. `autocomplete` keeps the browser from restoring them behind the script's back. */
const select = (id: string, label: string): Markup =>
  html`<label class="field"><span>${label}</span><select id="${id}" autocomplete="off"></select></label>`;

function explorer(trim: boolean): Markup {
  return html`<section id="explorer" hidden><h2>Round trips</h2>
<div class="grid narrow">
${select("workload", "Workload")}${select("timing", "Timing")}${select("dispatch", "Dispatch")}
${select("workers", "Workers")}${select("method", "Method")}${select("statistic", "Statistic")}
<label class="check"><input type="checkbox" id="trim" autocomplete="off"${trim && " checked"}>Trim to 5-95%</label>
</div>
<div class="grid" id="overview"></div>
<h3>One result</h3>
<div class="grid narrow">${select("result", "Payload")}</div>
<div class="grid" id="detail"></div>
<p class="note" id="source"></p>
<h3>Percentiles</h3>
<div id="figures"></div>
</section>`;
}

function gapList(gaps: Gap[]): Content {
  if (gaps.length === 0) return html`<p class="muted">Every entry gave a result.</p>`;
  return [...groupBy(gaps, ({ status, reason }) => `${status}\n${reason}`).values()].map((same) => {
    const [{ status, reason }] = same;
    return html`<details class="card gap"><summary>${badge(status, `${same.length} ${status}`)}
${reason}</summary><ul class="note">${same.map(({ what }) => html`<li>${what}</li>`)}</ul></details>`;
  });
}

function problemList({ problems }: Results): Content {
  const rows = problems.map(({ path, reason }) => [path, reason]);
  return (
    rows.length > 0 &&
    html`<details class="card problems"><summary>${counted(rows.length, "file")} could not be read, and
${rows.length === 1 ? "is" : "are"} not in this report</summary>${table("Unread files", ["File", "Cause"], rows)}</details>`
  );
}

function body(results: Results, { name, trim }: DocumentParts): Markup {
  const { series, exhibits, gaps } = results;
  const places = [...results.places.keys()];
  const advice = adviseSeries(series);
  const eachPlace = (content: (place: string) => Content): Content =>
    places.map(
      (place, index) =>
        html`<div data-place="${index}"><noscript><h3>${place}</h3></noscript>${content(place) || html`<p class="muted">Nothing of this kind was measured here.</p>`}</div>`,
    );
  const advised = (markup: (advice: Advice) => Markup): Content =>
    eachPlace((place) => advice.filter((one) => one.place === place).map(markup)[0]);
  const charts = exhibits.flatMap((exhibit) => exhibit.charts);
  const suites = (place: string): Content => {
    const here = exhibits.filter((exhibit) => exhibit.place === place);
    return (
      here.length > 0 &&
      here.map(
        (exhibit) => html`<h3>${exhibit.title}</h3><div class="grid">
${exhibit.charts.map((chart) => html`<div data-chart="${charts.indexOf(chart)}"></div>`)}${exhibit.tables.map(titledTable)}</div>`,
      )
    );
  };
  const facts = (place: string): Markup =>
    html`<dl class="card grid narrow">${results.places.get(place)?.map(([fact, value]) => html`<div><dt>${fact}</dt><dd>${value}</dd></div>`)}</dl>`;
  const trips = series.reduce((sum, { percentiles }) => sum + percentiles.count, 0);
  const hasTrips = series.length > 0;
  const totals = [
    hasTrips && `${counted(series.length, "result")} from ${counted(trips, "sample")}`,
    exhibits.length > 0 && counted(exhibits.length, "other entry", "other entries"),
    gaps.length > 0 && `${gaps.length} skipped or failed`,
  ];

  return html`<header><p class="brand">Stretto lab</p><h1>How should this app move its data?</h1>
<p class="muted">${[name, ...totals].filter(Boolean).join(" · ")}</p></header>
<nav class="heading" aria-label="Report">${select("place", "Device")}
<div class="actions">${hasTrips && html`<a href="#advice">Advice</a><a href="#findings">Findings</a><a href="#explorer">Round trips</a>`}
${exhibits.length > 0 && html`<a href="#suites">Suites</a>`}<a href="#gaps">Gaps</a><a href="#environment">Environment</a></div></nav>
<main>${problemList(results)}
<noscript><p class="card">Plots and percentiles need JavaScript.</p></noscript>
${
  hasTrips &&
  html`<section id="advice"><h2>What to use</h2>${advised(adviceMarkup)}</section>
<section id="findings"><h2>Do the thesis's findings hold here?</h2>
<p class="muted">Stecher's 2024 thesis on web workers timed the transport only. Go by the end-to-end column, which also
counts encoding and decoding. A ratio above 1 agrees with the finding.</p>${advised(findingsMarkup)}</section>`
}
${explorer(trim)}
${exhibits.length > 0 && html`<section id="suites"><h2>Other suites</h2>${eachPlace(suites)}</section>`}
<section id="gaps"><h2>Skipped and failed</h2>${eachPlace((place) => gapList(gaps.filter((gap) => gap.place === place)))}</section>
<section id="environment"><h2>Environment</h2>${eachPlace(facts)}</section>
</main>`;
}

/** The whole report: one document that asks nothing of the network. */
export function renderDocument(results: Results, parts: DocumentParts): string {
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-${parts.scriptHash}'`;
  const head = html`<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="icon" href="data:,">
<title>${parts.name} · Stretto lab report</title>`;
  return `<!doctype html>
<html lang="en"><head>${head.text}<style>${parts.style}</style></head>
<body>${body(results, parts).text}
<script type="application/json" id="data">${reportJson(results)}</script>
<script type="module">${parts.script}</script>
</body></html>
`;
}

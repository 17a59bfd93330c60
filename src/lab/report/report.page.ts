// The script inside report.html: it shows one place at a time, draws the plots, and keeps the filters in the address.
import type { ReportData } from "./data.ts";
import { byId, enableCopying } from "./dom.ts";
import { explore, offer } from "./explorer.ts";
import { figure } from "./figure.ts";

const { places, rows, charts }: ReportData = JSON.parse(byId("data").textContent);
const trim = byId<HTMLInputElement>("trim");

/** Sets every control, and all that they govern, from `filters`. The two can then never disagree. */
function show(filters: URLSearchParams): void {
  const place = offer("place", places, filters);
  trim.checked = filters.has("trim") ? filters.get("trim") === "true" : trim.defaultChecked;
  for (const part of document.querySelectorAll<HTMLElement>("[data-place]")) {
    part.hidden = part.dataset.place !== String(places.indexOf(place));
  }
  explore(rows, place, filters);
}

for (const slot of document.querySelectorAll<HTMLElement>("[data-chart]")) {
  slot.replaceWith(figure(charts[Number(slot.dataset.chart)]));
}
document.addEventListener("change", () => {
  const filters = new URLSearchParams([...document.querySelectorAll("select")].map(({ id, value }) => [id, value]));
  filters.set("trim", String(trim.checked));
  show(filters);
  history.replaceState(undefined, "", `?${filters}${location.hash}`);
});
const showAddress = (): void => show(new URLSearchParams(location.search));
addEventListener("popstate", showAddress);
showAddress();
enableCopying();

/** How a demo does its work. */
export type Mode = "plain" | "stretto";

/** The element with an id, which must exist. */
export function byId<Kind extends HTMLElement>(id: string): Kind {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}.`);
  return element as Kind;
}

/**
 * Calls back now, whenever the switch `#mode` moves, and when the browser brings the page back from its cache.
 * The mode is kept in the address, as `?mode=plain` or `?mode=stretto`. The switch needs `autocomplete="off"`: after
 * Back the browser would otherwise move it to where it once was, and send no event.
 */
export function onMode(listener: (mode: Mode) => void): void {
  const choice = byId<HTMLFormElement>("mode").elements.namedItem("mode") as RadioNodeList;
  const followAddress = (): void => {
    const mode = new URLSearchParams(location.search).get("mode") === "plain" ? "plain" : "stretto";
    choice.value = mode;
    listener(mode);
  };
  byId("mode").addEventListener("change", () => {
    const address = new URL(location.href);
    address.searchParams.set("mode", choice.value);
    history.replaceState(null, "", address);
    followAddress();
  });
  addEventListener("pageshow", ({ persisted }) => persisted && followAddress());
  followAddress();
}

/** Shows live figures, each in the element whose id is its key. */
export function show(figures: Record<string, string | number>): void {
  for (const [id, value] of Object.entries(figures)) byId(id).textContent = String(value);
}

/** Shows a dash for each of these figures, which have not been measured yet. */
export function clear(...ids: string[]): void {
  for (const id of ids) show({ [id]: "–" });
}

/** Shows a notice in `#notice`. An empty one hides it. */
export function say(notice: string): void {
  // A screen reader reads the notice out each time that it is written.
  if (byId("notice").textContent !== notice) show({ notice });
  byId("notice").hidden = !notice;
}

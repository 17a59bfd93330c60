import { counted, groupBy } from "../analysis/model.ts";
import { formatTime } from "../measure/index.ts";
import { byId, elementOf, say } from "../report/dom.ts";
import { badge, html, type Markup } from "../report/html.ts";
import type { Archive, Kept } from "./archive.ts";
import { fillResult } from "./result-view.ts";

/** Whether a result has not reached every place that it was meant for. */
export function isUnsent({ uploads }: Kept): boolean {
  return uploads.some(({ done }) => !done);
}

function badges(kept: Kept): Markup {
  const { status, methods, skipped, failed = [], hidden } = kept.result;
  const times = methods.map(({ time }) => time.value);
  const best = `${times.length > 1 ? "best " : ""}${formatTime(Math.min(...times))}`;
  const warnings = [
    status === "ok" && skipped.length > 0 && `${skipped.length} skipped`,
    hidden && "hidden tab",
    isUnsent(kept) && "not uploaded",
  ];
  return html`${badge(status, times.length > 0 ? best : status)}${failed.length > 0 && badge("failed", `${failed.length} failed`)}
${warnings.map((text) => text && badge("skipped", text))}`;
}

/** The results on the page, the newest first. Each reads its files only when it is opened. */
export class ResultList {
  /** The oldest first. */
  all: readonly Kept[] = [];
  readonly #archive: Archive;
  readonly #cards = new Map<string, { details: HTMLDetailsElement; draw(): Promise<void> }>();
  #lastOpened?: HTMLDetailsElement;

  constructor(archive: Archive) {
    this.#archive = archive;
  }

  /** Lists these results and no others. Cards that are there already stay open or closed. */
  show(all: readonly Kept[]): void {
    this.all = all;
    const ids = new Set(all.map(({ id }) => id));
    for (const [id, { details }] of this.#cards) if (!ids.has(id) && this.#cards.delete(id)) details.remove();
    for (const kept of all) this.#showCard(kept);
    this.#summarise();
  }

  /** Lists one more result. With `open`, it is shown in place of the one that was last opened this way. */
  async add(kept: Kept, open: boolean): Promise<void> {
    this.all = [...this.all, kept];
    const { details, draw } = this.#showCard(kept);
    this.#summarise();
    if (!open) return;
    if (this.#lastOpened && !this.#lastOpened.contains(document.activeElement)) this.#lastOpened.open = false;
    this.#lastOpened = details;
    details.open = true;
    // Drawing must end before the next entry is timed.
    await draw();
  }

  #showCard(kept: Kept): { details: HTMLDetailsElement; draw(): Promise<void> } {
    let card = this.#cards.get(kept.id);
    if (!card) {
      const details = elementOf<HTMLDetailsElement>(
        html`<details class="card"><summary>${kept.result.title}<span class="badges"></span></summary></details>`,
      );
      let drawn: Promise<void> | undefined;
      const draw = (): Promise<void> =>
        (drawn ??= this.#archive.files(kept).then((files) => fillResult(details, kept.result, files)));
      details.addEventListener("toggle", draw);
      byId("result-list").prepend(details);
      card = { details, draw };
      this.#cards.set(kept.id, card);
    }
    (card.details.querySelector(".badges") as HTMLElement).innerHTML = badges(kept).text;
    return card;
  }

  #summarise(): void {
    const tally = [...groupBy(this.all, ({ result }) => result.status)].map(
      ([status, same]) => `${same.length} ${status}`,
    );
    const unsent = this.all.filter(isUnsent);
    const problem = unsent.at(-1)?.uploads.find(({ done }) => !done)?.problem ?? "the page was closed first";
    const warning = `${counted(unsent.length, "result is", "results are")} not uploaded: at the last try, ${problem}. Nothing is lost: retry, or download them.`;
    say(
      "results-summary",
      `${counted(this.all.length, "entry", "entries")}, kept in this browser: ${tally.join(", ")}.`,
    );
    say("unsent", unsent.length > 0 ? warning : "");
    byId("retry").hidden = unsent.length === 0;
    byId("results").hidden = this.all.length === 0;
  }
}

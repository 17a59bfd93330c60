import { byId } from "../report/dom.ts";

/** The least time between two redraws, in ms. Drawing competes with what is being timed. */
const REDRAW = 500;

/** The time left as words, when `done` of `total` parts have taken `elapsed` ms. */
export function timeLeft(elapsed: number, done: number, total: number): string {
  if (done <= 0 || elapsed < 1000) return "";
  const seconds = ((elapsed / done) * (total - done)) / 1000;
  if (seconds < 57) return `about ${Math.max(5, Math.round(seconds / 5) * 5)} s left`;
  return seconds < 5400 ? `about ${Math.round(seconds / 60)} min left` : `about ${(seconds / 3600).toFixed(1)} h left`;
}

/** The bar that shows a running plan, from its entry `first` on. */
export class Progress {
  readonly #first: number;
  readonly #total: number;
  readonly #began = performance.now();
  #index = 0;
  #drawn = 0;

  constructor(first: number, total: number) {
    this.#first = first;
    this.#total = total;
    byId("progress").hidden = false;
    // Not the stop button itself, which the space bar would press in place of scrolling.
    byId("progress").focus();
  }

  /** Shows that an entry begins. */
  begin(index: number, title: string): void {
    this.#index = index;
    byId("progress-count").textContent = `Measuring ${index + 1} of ${this.#total}`;
    byId("progress-entry").textContent = title;
    this.#draw(0);
  }

  /** Shows how much of the entry is done. */
  advance(fraction: number): void {
    if (performance.now() - this.#drawn >= REDRAW) this.#draw(fraction);
  }

  close(): void {
    byId("progress").hidden = true;
  }

  #draw(fraction: number): void {
    this.#drawn = performance.now();
    const done = this.#index + fraction;
    byId<HTMLProgressElement>("progress-bar").value = done / this.#total;
    const left = timeLeft(this.#drawn - this.#began, done - this.#first, this.#total - this.#first);
    byId("progress-left").textContent = left;
  }
}

// The page's ways of choosing what to measure, apart from its form.

import { counted } from "../analysis/model.ts";
import { JsonError } from "../payloads/json.ts";
import { BUILT_IN_PLANS, builtInPlan, type Entry } from "../plan/index.ts";
import { byId, onButton } from "../report/dom.ts";
import { html } from "../report/html.ts";
import { complainAt, messageOf } from "./faults.ts";
import { payloadPlan } from "./sources.ts";

/** Passes each file that is chosen in the input `id` to `onFile`. */
export function onChosen(id: string, onFile: (file: File) => void): void {
  const input = byId<HTMLInputElement>(id);
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    // Choosing the same file again, once it is mended, must count as a change.
    input.value = "";
    if (file) onFile(file);
  });
}

/** Passes the files that are dropped anywhere on the page to `onFiles`. */
export function onDropped(onFiles: (files: File[]) => void): void {
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Left alone, the browser would leave the page to show the file.
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") onFiles([...event.dataTransfer.files]);
    });
  }
}

/** Reads the paste box as a file, and passes its plan to `onRun`. At a fault, it puts the caret there. */
export function onPasted(onRun: (entries: Entry[]) => void): void {
  const box = byId<HTMLTextAreaElement>("paste");
  box.form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      onRun(await payloadPlan(new File([box.value], "pasted text")));
    } catch (error) {
      const { cause } = error as Error;
      if (cause instanceof JsonError) {
        const above = box.value.split("\n", cause.line - 1);
        const at = above.reduce((sum, line) => sum + line.length + 1, cause.column - 1);
        box.setSelectionRange(at, at + 1);
      }
      complainAt(box, "paste-error", messageOf(error));
    }
  });
}

/** Lists the built-in plans and suites, each with a button. */
export function listPlans(onRun: (entries: Entry[]) => void): void {
  const cards = BUILT_IN_PLANS.map(
    ({ name, about, entries }) => html`<div class="card"><div class="heading"><h3>${name}</h3>
<button type="button" class="starts" data-plan="${name}" aria-label="Run ${name}">Run</button></div>
<small>${about}. ${counted(entries().length, "entry", "entries")}.</small></div>`,
  );
  byId("plan-list").innerHTML = html`${cards}`.text;
  onButton(byId("plan-list"), "plan", ({ dataset }) =>
    // The thesis's plans ask for a download after each entry, hundreds in all. "Download all" stands in for those.
    onRun(builtInPlan(dataset.plan as string).map((entry) => ({ ...entry, download: false }))),
  );
}

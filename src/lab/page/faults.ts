// Telling the user what went wrong, at a place that is on screen.
import { byId, elementOf } from "../report/dom.ts";
import { html } from "../report/html.ts";

/** The words of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Shows an error at the top of the page. */
export function complain(error: unknown): void {
  byId("notices").replaceChildren(elementOf(html`<p class="notice bad">${messageOf(error)}</p>`));
  byId("notices").scrollIntoView({ block: "nearest" });
}

/** Shows `message` in the element `id`, moved to just below the `input` at fault, until its form is edited. */
export function complainAt(input: HTMLInputElement | HTMLTextAreaElement, id: string, message: string): void {
  const notice = Object.assign(byId(id), { textContent: message, hidden: false });
  input.closest(".field")?.append(notice);
  input.ariaInvalid = "true";
  input.focus();
  notice.scrollIntoView({ block: "nearest" });
  const withdraw = (): void => {
    notice.hidden = true;
    input.ariaInvalid = null;
  };
  input.form?.addEventListener("input", withdraw, { once: true });
}

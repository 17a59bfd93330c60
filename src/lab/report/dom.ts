// What the lab's page and the report's script both do to a document.
import type { Markup } from "./html.ts";

/** An element of the document. */
export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no element "${id}".`);
  return found as Found;
}

/** The element that `markup` describes. Only `html` makes markup, and it escapes all text. */
export function elementOf<Made extends HTMLElement = HTMLElement>(markup: Markup): Made {
  const template = document.createElement("template");
  template.innerHTML = markup.text;
  return document.adoptNode(template.content.firstElementChild as Made);
}

/** Shows a text in the element `id`, or hides the element if there is none. */
export function say(id: string, text: string): void {
  byId(id).textContent = text;
  byId(id).hidden = text === "";
}

/** Calls `act` for each click on a button that has the attribute `data-NAME`, inside `parent`, now or later. */
export function onButton(parent: HTMLElement, name: string, act: (button: HTMLElement) => unknown): void {
  parent.addEventListener("click", ({ target }) => {
    const button = (target as Element).closest<HTMLElement>(`[data-${name}]`);
    if (button) act(button);
  });
}

/** Makes the advice's Copy buttons work. */
export function enableCopying(): void {
  onButton(document.body, "copy", async (button) => {
    const code = button.closest("figure")?.querySelector("code") as HTMLElement;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // The page is not secure, or the browser refuses. The user can copy the selection.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
  });
}

/** Offers `content` as a download called `name`. */
export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Safari may ask the user before it reads the URL.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

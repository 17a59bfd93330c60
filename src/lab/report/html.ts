/** Markup that is safe to insert. Only {@link html} makes it. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type { Markup };

/** What a template may hold. Text is escaped; `undefined` and `false` leave nothing. */
export type Content = Markup | string | number | undefined | false | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === undefined || content === false) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes everything but other templates. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(contents[index])).join(""));
}

/** Small print, if there is any. */
export function note(text: string | false | undefined): Content {
  return text && html`<p class="note">${text}</p>`;
}

/** The colour of each status of an entry, and of each clear verdict on a finding. */
const TONES: Record<string, string> = {
  ...{ ok: "good", holds: "good", skipped: "warn", mixed: "warn" },
  ...{ failed: "bad", crashed: "bad", "timed out": "bad", "does not hold": "bad" },
};

/** A label in the colour of a status or verdict. */
export function badge(status: string, text = status): Markup {
  return html`<span class="badge ${TONES[status]}">${text}</span>`;
}

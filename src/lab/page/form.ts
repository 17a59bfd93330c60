// The form for one test, made from the descriptions of a plan's fields.
import {
  defaultsOf,
  type Entry,
  FIELDS,
  type Field,
  METHODS,
  type MethodName,
  type PayloadKind,
  TEST_NAMES,
  usesField,
} from "../plan/index.ts";
import { byId, elementOf } from "../report/dom.ts";
import { html, type Markup } from "../report/html.ts";
import { complainAt, messageOf } from "./faults.ts";
import { linkTo } from "./link.ts";
import { formPlan } from "./sources.ts";

/** A field on the form. Only a list of choices has more than one input. */
interface Control {
  field: Field;
  box: HTMLElement;
  inputs: HTMLInputElement[];
}

const isNumeric = ({ type }: Field): boolean => type === "integer" || type === "number";

function markupOf(field: Field): Markup {
  const { name, label, type, min, max, choices = [] } = field;
  if (type === "choices") {
    const checks = choices.map(
      (value) => html`<label class="check"><input type="checkbox" name="${name}" value="${value}">
${METHODS[value as MethodName]?.title ?? value}</label>`,
    );
    return html`<fieldset class="field"><legend>${label}</legend>${checks}</fieldset>`;
  }
  const common = html`id="field-${name}" name="${name}" aria-describedby="about-${name}"`;
  const about = html`<small id="about-${name}">${field.about}</small>`;
  if (type === "boolean") {
    return html`<div class="field"><label class="check"><input type="checkbox" ${common}>${label}</label>${about}</div>`;
  }
  let input = html`<input ${common} spellcheck="false">`;
  if (isNumeric(field)) input = html`<input ${common} type="number" min="${min}" max="${max}" step="any">`;
  if (type === "choice")
    input = html`<select ${common}>${choices.map((one) => html`<option>${one}</option>`)}</select>`;
  // JSON keeps its lines, so that a fault in it is given by the right one.
  if (name === "payloadJson" || name === "taskSet") input = html`<textarea ${common} spellcheck="false"></textarea>`;
  return html`<div class="field"><label for="field-${name}">${label}</label>${input}${about}</div>`;
}

function controlOf(field: Field): Control {
  const box = elementOf(markupOf(field));
  return { field, box, inputs: [...box.querySelectorAll<HTMLInputElement>("[name]")] };
}

function read({ field, inputs }: Control): unknown {
  const [{ checked, value }] = inputs;
  if (field.type === "choices") return inputs.filter((input) => input.checked).map((input) => input.value);
  if (field.type === "boolean") return checked;
  return isNumeric(field) && value !== "" ? Number(value) : value;
}

function write({ field, inputs }: Control, entry: Entry): void {
  const value = entry[field.name];
  for (const input of inputs) {
    if (input.type !== "checkbox") input.value = String(value);
    else input.checked = Array.isArray(value) ? value.includes(input.value as MethodName) : value === true;
  }
}

/** Builds the form, and passes its entry to `onRun` when it is sent and valid. */
export function setUpForm(onRun: (entries: Entry[]) => void): void {
  // A page reads no paths: its payload files are dropped or chosen.
  const controls = FIELDS.filter(({ name }) => name !== "payloadFile").map(controlOf);
  const form = byId<HTMLFormElement>("form");
  const choiceOf = (name: string): string => byId<HTMLSelectElement>(`field-${name}`).value;
  const inUse = (): Control[] => controls.filter(({ box }) => !box.hidden);
  const valuesOf = (some: Control[]): Record<string, unknown> =>
    Object.fromEntries(some.map((control) => [control.field.name, read(control)]));
  let defaults = defaultsOf(TEST_NAMES[0]);
  const isDefault = (control: Control): boolean => `${read(control)}` === `${defaults[control.field.name]}`;

  const refresh = (): void => {
    const chosen = { test: choiceOf("test"), payload: choiceOf("payload") as PayloadKind };
    for (const { field, box } of controls) box.hidden = !usesField(chosen, field);
    // The default number of workers differs between devices, and a link must not.
    const telling = inUse().filter((one) => ["test", "workerAmount"].includes(one.field.name) || !isDefault(one));
    const { href, text } = linkTo(valuesOf(telling));
    byId("form-link").replaceWith(elementOf(html`<a id="form-link"${href && html` href="${href}"`}>${text}</a>`));
  };

  /** What the user has changed stays, and the rest follows the new test. */
  const changeTest = (): void => {
    const next = defaultsOf(choiceOf("test"));
    for (const control of controls) {
      if (["payload", "methods", "barrier"].includes(control.field.name) || isDefault(control)) write(control, next);
    }
    defaults = next;
  };

  byId("fields").replaceChildren(...controls.map(({ box }) => box));
  for (const control of controls) write(control, defaults);
  refresh();
  form.addEventListener("input", ({ target }) => {
    if (target === byId("field-test")) changeTest();
    refresh();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      onRun(formPlan(valuesOf(inUse())));
    } catch (error) {
      // A plan's error names the fields at fault in quotes.
      const message = messageOf(error).replace(/^Entry 1: /, "");
      const named = [...message.matchAll(/"(\w+)"/g)].flatMap(([, name]) =>
        inUse().filter((one) => one.field.name === name),
      );
      complainAt((named[0] ?? controls[0]).inputs[0], "form-error", message);
    }
  });
}

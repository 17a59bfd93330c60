import * as v from "../libraries/valibot.ts";
import type { Field } from "./fields.ts";
import { matchName, nearestName, quote } from "./names.ts";
import { PlanError } from "./types.ts";

/** The most methods in one entry. */
const MAX_CHOICES = 16;

/** Text that is a number in every country. "1.000" and "1,000" are not. */
const NUMBER_AS_TEXT = /^\s*\d+(\.\d{1,2})?\s*$/;

/** Gives a value its proper spelling, if it is one of `names` in another letter case. */
const respelt = (names: readonly string[]) => v.transform((text: string) => matchName(text, names) ?? text);

function choiceSchema(choices: readonly string[]): v.GenericSchema {
  return v.pipe(
    v.string(({ input }) => `must be a name in quotes, not ${quote(input)}.`),
    respelt(choices),
    v.picklist(
      choices,
      ({ input }) => `cannot be ${quote(input)}. Did you mean "${nearestName(`${input}`, choices)}"?`,
    ),
  );
}

/** A field's schema, and what the field must be where the schema's own messages do not say. */
function schemaOf({ type, min = 0, max = 0, choices = [] }: Field): [schema: v.GenericSchema, wanted: string] {
  const number = v.union([v.number(), v.pipe(v.string(), v.regex(NUMBER_AS_TEXT), v.transform(Number))]);
  const inRange = v.pipe(number, v.minValue(min), v.maxValue(max));
  switch (type) {
    case "number":
      return [inRange, `be a number from ${min} to ${max}`];
    case "integer":
      return [v.pipe(inRange, v.integer()), `be a whole number from ${min} to ${max}`];
    case "boolean": {
      const words = ["true", "false"];
      const word = v.pipe(
        v.string(),
        respelt(words),
        v.picklist(words),
        v.transform((text) => text === "true"),
      );
      return [v.union([v.boolean(), word]), "be true or false"];
    }
    case "choice":
      return [choiceSchema(choices), "be a name"];
    case "choices": {
      const list = v.pipe(v.array(choiceSchema(choices)), v.minLength(1), v.maxLength(MAX_CHOICES));
      return [list, `list from 1 to ${MAX_CHOICES} names`];
    }
    case "text":
      return [v.string(), "be text"];
  }
}

/** Checks one field's value, and gives it in its proper type and spelling. One name will do for a list of names. */
export function readValue(field: Field, value: unknown): unknown {
  const [schema, wanted] = schemaOf(field);
  const isList = field.type === "choices";
  const input = isList && !Array.isArray(value) ? [value] : value;
  const message = (): string => `must ${wanted}, not ${isList ? (input as unknown[]).length : quote(value)}.`;
  const { output, issues } = v.safeParse(schema, input, { message, abortEarly: true });
  if (issues) throw new PlanError(`"${field.name}" ${issues[0].message}`);
  return output;
}

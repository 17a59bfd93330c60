import { closest } from "../libraries/fastest-levenshtein.ts";

/** Letter case, spaces, hyphens and underscores do not tell names apart. */
function plain(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** The valid name that `given` spells, if there is one. */
export function matchName(given: string, names: readonly string[]): string | undefined {
  const wanted = plain(given);
  return names.find((name) => plain(name) === wanted);
}

/** The valid name that is most like `given`. */
export function nearestName(given: string, names: readonly string[]): string {
  const wanted = plain(given).slice(0, 100);
  const spellings = names.map(plain);
  const longer = wanted.length >= 4 ? spellings.filter((name) => name.includes(wanted.replace(/s$/, ""))) : [];
  return names[spellings.indexOf(closest(wanted, longer.length > 0 ? longer : spellings))];
}

/** A user's value, short and printable, for a message. */
export function quote(value: unknown): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "a list" : "an object";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > 60 ? `${text.slice(0, 60)}...` : text;
}

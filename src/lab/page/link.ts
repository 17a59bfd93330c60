// The page's address: what it asks for, and the links that the form makes.
import { type Entry, matchName } from "../plan/index.ts";
import { quote } from "../plan/names.ts";
import { say } from "../report/dom.ts";
import { formPlan } from "./sources.ts";

const PLAN_PARAMETERS = ["testconfig", "testplan", "quick"];
const PARAMETERS = [...PLAN_PARAMETERS, "device", "token"];

/** The fields of an entry that hold the user's own data. An address ends up in histories and logs, so none holds them. */
const OWN_DATA: (keyof Entry)[] = ["payloadJson", "taskSet"];

/** Servers refuse a request whose head is much longer. */
const LONGEST_LINK = 8000;

function removeFromAddress(names: string[]): void {
  const address = new URL(location.href);
  for (const given of [...address.searchParams.keys()]) if (matchName(given, names)) address.searchParams.delete(given);
  history.replaceState(undefined, "", address);
}

/** The address's parameters, each under its proper name. As in plans, letter case does not count. Names any other. */
export function readAddress(): URLSearchParams {
  // The server has set its cookie. The token has no place in the history, or in links that get passed on.
  removeFromAddress(["token"]);
  const query = new URLSearchParams();
  const ignored = new Set<string>();
  for (const [given, value] of new URLSearchParams(location.search)) {
    const name = matchName(given, PARAMETERS);
    if (name) query.append(name, value);
    else ignored.add(`The link's ${quote(given)} is ignored. The lab knows ${PARAMETERS.join(", ")}.`);
  }
  say("ignored", [...ignored].join("\n"));
  return query;
}

/** Takes the plan out of the address, so that a reload or Back does not run it again. */
export function forgetPlan(): void {
  removeFromAddress(PLAN_PARAMETERS);
}

/** The link that runs an entry with these fields, or why there is none. */
export function linkTo(fields: Record<string, unknown>): { href?: string; text: string } {
  if (OWN_DATA.some((name) => fields[name])) return { text: "No link: it would hold your own data." };
  try {
    formPlan(fields);
  } catch {
    // Sending the form names the field and its fault.
    return { text: "No link: a value is not valid." };
  }
  const href = `/?${new URLSearchParams({ testconfig: JSON.stringify(fields) })}`;
  return href.length > LONGEST_LINK ? { text: "No link: it would be too long." } : { href, text: "Link that runs it" };
}

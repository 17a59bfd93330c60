// Every request that a link or a plan can cause starts here, so that none leaves this origin unasked.
import { byId } from "../report/dom.ts";

/** What the page wants of another origin. */
export type Purpose = "load" | "send";

const QUESTIONS: Record<Purpose, { title: string; detail: string; yes: string; no: string }> = {
  load: {
    title: "Load from another site?",
    detail: "The link that you opened names a plan or a payload on that site. Measuring starts once it has loaded.",
    yes: "Load it",
    no: "Do not load",
  },
  send: {
    title: "Send results to another site?",
    detail:
      "The plan uploads its timings to that site, with this device's name and browser. If you decline, it still runs, and the results stay here.",
    yes: "Send results",
    no: "Keep them here",
  },
};

/** How long a server may take over a request, in ms, besides a millisecond for every 100 bytes sent. */
const PATIENCE = 20_000;

/** The user's consents, which last until the page is left. */
const allowed = new Set<string>();

/** An HTTP or HTTPS address, resolved against `base`. Throws for anything else, naming `what`. */
export function webAddress(text: string, what: string, base: URL | string = location.href): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) throw new Error(`${what} is no http or https address.`);
  if (url.username || url.password) throw new Error(`${what} holds a user name or password, which browsers refuse.`);
  return url;
}

function isAllowed({ origin }: URL, purpose: Purpose): boolean {
  return origin === location.origin || allowed.has(`${purpose} ${origin}`);
}

/** Whether the page may use `url`. Asks the user if it is of another origin. Escape declines. */
export async function askFor(url: URL, purpose: Purpose): Promise<boolean> {
  if (isAllowed(url, purpose)) return true;
  const dialog = byId<HTMLDialogElement>("consent");
  for (const [part, text] of Object.entries({ ...QUESTIONS[purpose], origin: url.origin })) {
    byId(`consent-${part}`).textContent = text;
  }
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (dialog.returnValue === "yes") allowed.add(`${purpose} ${url.origin}`);
  return isAllowed(url, purpose);
}

/** Asks once about each of the origins of `urls`. */
export async function askForAll(urls: readonly URL[], purpose: Purpose): Promise<void> {
  for (const origin of new Set(urls.map((url) => url.origin))) await askFor(new URL(origin), purpose);
}

/**
 * Makes a request that `askFor` has allowed. It follows no redirect, which could lead to an origin that was not.
 * Throws the reason as a clause; the `cause` is the status of a refusal, or "silent".
 */
export async function request(url: URL, purpose: Purpose, body?: Blob, signal?: AbortSignal): Promise<Response> {
  if (!isAllowed(url, purpose)) throw new Error(`you did not allow ${url.origin}`);
  const timeout = AbortSignal.timeout(PATIENCE + Math.round((body?.size ?? 0) / 100));
  let response: Response;
  try {
    const method = body ? "PUT" : "GET";
    const ended = signal ? AbortSignal.any([signal, timeout]) : timeout;
    response = await fetch(url, { method, body, redirect: "manual", signal: ended });
  } catch (cause) {
    if (signal?.aborted) throw new Error("the run was stopped", { cause });
    if (timeout.aborted) throw new Error(`${url.origin} did not answer in time`, { cause: "silent" });
    const cors = url.origin === location.origin ? "" : ", or does not allow this page by CORS";
    throw new Error(`${url.origin} cannot be reached${cors}`, { cause });
  }
  if (response.type === "opaqueredirect") throw new Error(`${url.origin} redirects it; give the final address`);
  if (response.ok) return response;
  const explains = url.origin === location.origin && response.headers.get("Content-Type")?.startsWith("text/plain");
  const detail = explains ? ` (${(await response.text()).slice(0, 300)})` : "";
  throw new Error(`${url.origin} answered with status ${response.status}${detail}`, { cause: response.status });
}

/** Whether the lab's own server still serves this page. Every entry loads its workers from there. */
export function serverAnswers(signal: AbortSignal): Promise<boolean> {
  const asked = request(new URL("/", location.href), "load", undefined, signal);
  return asked.then(Boolean, () => false);
}

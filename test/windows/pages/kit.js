import { connect, windowEndpoint } from "stretto";

export { assert } from "../../harness/assert.js";

export const query = new URL(location.href).searchParams;

/** This server under its other name, which is another site. */
export const OTHER = `http://localhost:${location.port}`;

/** WebKitGTK runs a page's frames of other sites in the page's own process, and delivers anything to them. */
export const SITES_ARE_APART = !("line" in new Error());

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function until(condition) {
  for (const end = performance.now() + 8000; !(await condition()); await sleep(5))
    if (performance.now() > end) throw new Error(`Still false: ${condition}`);
}

export const report = (body) => fetch("/report", { method: "POST", body: JSON.stringify(body) });

/** The address of pages/peer.js at an origin. It links back to this window. */
export const peerAt = (origin, more) =>
  `${origin}/peer.html?${new URLSearchParams({ origin: location.origin, ...more })}`;

export function addFrame(src, attributes) {
  const frame = Object.assign(document.createElement("iframe"), { src, ...attributes });
  document.body.append(frame);
  return frame;
}

export const loaded = (frame) => new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));

export const linkTo = (window, origin, options) => connect(windowEndpoint(window, { origin }), options);

/** The shared worker of pages/served.js with this name. */
export const sharedWorker = (name, search = "") => new SharedWorker(`/served.js${search}`, { name, type: "module" });

/** A value that the platform posts, but does not deliver to another process or site. */
export const localValue = () => new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));

export async function runCase(name, body) {
  const limit = sleep(15_000).then(() => Promise.reject(new Error("It did not end.")));
  const failure = await Promise.race([(async () => body())(), limit]).then(
    () => null,
    (error) => `${error}\n${error?.stack}`,
  );
  await report({ name, failure });
}

/** Enters or leaves cross-origin isolation. Without a redirect WebKit can drop the load: see lab/launcher/redirect.ts. */
export const replaceByRedirect = (to) => location.replace(`/redirect?${new URLSearchParams({ to })}`);

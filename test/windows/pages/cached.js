// Leaves for another page, which goes back after a moment.
import { connect } from "stretto";
import { addFrame, assert, linkTo, loaded, OTHER, peerAt, report, runCase, sharedWorker, sleep } from "./kit.js";

/** Firefox caches no page that holds a Web Lock, as one with a link to a shared worker does. */
const CACHES_WITH_LOCK = !("mozInnerScreenX" in window);

async function leaveAndReturn() {
  assert(!sessionStorage.hasLeft, "The page was loaded anew, and not from the cache");
  const frames = [location.origin, OTHER].map((origin) => [addFrame(peerAt(origin)), origin]);
  const links = frames.map(([frame, origin]) => linkTo(frame.contentWindow, origin));
  if (CACHES_WITH_LOCK) links.push(connect(sharedWorker("cached")));
  await Promise.all(frames.map(([frame]) => loaded(frame)));
  await Promise.all(links.map(({ call }) => call.add(1, 2)));
  await sleep(100);
  sessionStorage.hasLeft = true;
  location.href = "/away.html";
  await new Promise((resolve) => addEventListener("pageshow", ({ persisted }) => persisted && resolve()));
  await sleep(500);
  for (const { call } of links) assert.equal(await call.add(1, 2), 3);
}

runCase("links outlast the back/forward cache", leaveAndReturn).then(() => report({ isDone: true }));

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ReaderWatch } from "../../dist/pool/retirement.js";

function workerWithStream(isFlowing) {
  const session = {
    channel: { inbox: { taken: 0 } },
    outgoing: { streamReads: 0, unsettled: 0 },
    handles: { flowing: new Set(isFlowing ? [1] : []) },
  };
  return { session, isUp: true, streams: 1, stubs: 0, attempts: [], unrefused: 0 };
}

/** The second of a fake clock at which a closing pool gives up on an unread stream, while another is read every 2 s. */
async function secondsWaited(t, { readsUntil, timeout }) {
  let seconds = 0;
  t.mock.timers.enable({ apis: ["setTimeout"] });
  t.mock.method(performance, "now", () => seconds * 1000);
  const [read, unread] = [workerWithStream(true), workerWithStream(false)];
  const watch = new ReaderWatch(new Set([read, unread]));
  watch.beginClosing(timeout);
  let hasGivenUp = false;
  watch.waitUntilUnused(unread).then(() => (hasGivenUp = true));
  while (!hasGivenUp) {
    seconds += 2;
    if (seconds <= readsUntil) read.session.outgoing.streamReads++;
    t.mock.timers.tick(2000);
    await nextTurn();
  }
  return seconds;
}

test("close waits while any stream is read, for 30 s or for its timeout", async (t) => {
  assert.equal(await secondsWaited(t, { readsUntil: 10 }), 16);
  t.mock.reset();
  assert.equal(await secondsWaited(t, { readsUntil: Infinity }), 30);
  t.mock.reset();
  assert.equal(await secondsWaited(t, { readsUntil: Infinity, timeout: 39_000 }), 40);
});

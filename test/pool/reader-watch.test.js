import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";

// A pool keeps the timers and the clock that it finds as it loads.
let clock = 0;
mock.timers.enable({ apis: ["setTimeout"] });
mock.method(performance, "now", () => clock);
const { ReaderWatch } = await import("../../dist/pool/retirement.js");

function workerWithStream(isFlowing) {
  const session = {
    channel: { inbox: { taken: 0 } },
    outgoing: { streamReads: 0, unsettled: 0 },
    handles: { flowing: new Set(isFlowing ? [1] : []) },
  };
  return { session, isUp: true, streams: 1, stubs: 0, attempts: [], unrefused: 0 };
}

/** The second of a fake clock at which a closing pool gives up on an unread stream, while another is read every 2 s. */
async function secondsWaited({ readsUntil, timeout }) {
  let seconds = 0;
  const [read, unread] = [workerWithStream(true), workerWithStream(false)];
  const watch = new ReaderWatch(new Set([read, unread]));
  watch.beginClosing(timeout);
  let hasGivenUp = false;
  watch.waitUntilUnused(unread).then(() => (hasGivenUp = true));
  while (!hasGivenUp) {
    seconds += 2;
    if (seconds <= readsUntil) read.session.outgoing.streamReads++;
    clock += 2000;
    mock.timers.tick(2000);
    await nextTurn();
  }
  return seconds;
}

test("close waits while any stream is read, for 30 s or for its timeout", async () => {
  assert.equal(await secondsWaited({ readsUntil: 10 }), 16);
  assert.equal(await secondsWaited({ readsUntil: Infinity }), 30);
  assert.equal(await secondsWaited({ readsUntil: Infinity, timeout: 39_000 }), 40);
});

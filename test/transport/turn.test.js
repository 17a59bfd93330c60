// How a page in Firefox gives the event loop a turn, with its timers and digests in the test's hands.
import assert from "node:assert/strict";
import { test } from "node:test";
import timers from "node:timers";
import { setImmediate as settled } from "node:timers/promises";

const dueTimers = [];
const dueDigests = [];

/** The module takes its timers as it loads, so they are replaced only for that long. */
async function loadAsFirefox() {
  const real = [timers.setImmediate, globalThis.setTimeout];
  Object.assign(globalThis, { mozInnerScreenX: 0, document: { hidden: false } });
  [timers.setImmediate, globalThis.setTimeout] = [undefined, (callback) => dueTimers.push(callback)];
  try {
    return await import("../../dist/core/turn.js");
  } finally {
    [timers.setImmediate, globalThis.setTimeout] = real;
  }
}

const { createTurn } = await loadAsFirefox();

// If a left-over could end the next turn, one would always be waiting, and the page's task queue would never be empty.
for (const [first, leftOver, name] of [
  [dueTimers, dueDigests, "digest"],
  [dueDigests, dueTimers, "timer"],
]) {
  test(`in Firefox, the ${name} that is left over from one turn does not end the next`, async (t) => {
    t.mock.method(crypto.subtle, "digest", () => new Promise((resolve) => dueDigests.push(resolve)));
    dueTimers.length = dueDigests.length = 0;
    let turns = 0;
    const request = createTurn(() => turns++);
    const turnsAfter = async (queue) => {
      queue.shift()();
      await settled();
      return turns;
    };
    request();
    assert.equal(await turnsAfter(first), 1);
    request();
    assert.equal(await turnsAfter(leftOver), 1);
    assert.equal(await turnsAfter(leftOver), 2);
  });
}

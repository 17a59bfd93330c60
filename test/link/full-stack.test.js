// A stack overflow in the middle of sending fails that call, and no other.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { connect } from "stretto";

/** On the way back from an overflow, each call has a little more stack, so that it runs out at each step of sending. */
function callWhileUnwinding(call) {
  const calls = [];
  const descend = () => {
    try {
      descend();
    } catch {}
    if (calls.length < 1500) calls[calls.length] = call(calls.length);
  };
  descend();
  return Promise.allSettled(calls);
}

for (const transport of ["shared", "message"]) {
  test(`calls on a full stack get their own answers or reject (${transport})`, { timeout: 20_000 }, async (t) => {
    const link = connect(new Worker(new URL("worker.js", import.meta.url)), { transport, wait: "park" });
    t.after(() => link.close());
    for (const { echo } of [link.call, link.with({ priority: 1 })]) {
      for (const filler of ["", "x".repeat(300)]) {
        await echo(0);
        const results = await callWhileUnwinding((n) => echo(filler + n));
        for (const [n, { status, value }] of results.entries()) {
          if (status === "fulfilled") assert.equal(value, filler + n);
        }
        assert.equal(results.at(-1).status, "fulfilled");
        assert.equal(await echo("after"), "after");
        assert.equal(link.stats().pending, 0);
      }
    }
  });
}

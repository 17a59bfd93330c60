// A pool's claim words under every interleaving: a call is run by its worker or taken back, never both or neither.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load, refute, SharedBuffer, sharedView, verify } from "./checker/index.js";

const loadEnds = (patches) => load(["pool/pool-worker.js", "link/incoming.js", "protocol.js"], { patches });
const IDS = [1, 2, 3];

/** The worker works through three calls that were sent ahead, while the pool takes them back from the last. */
function race() {
  const buffer = new SharedBuffer(16);
  for (const id of IDS) sharedView(Int32Array, buffer)[id] = 1;
  const threads = {
    pool(_, { PoolWorker }) {
      const pooled = new PoolWorker({ handles: { borrow() {} } }, {}, { callsPerWorker: 1 });
      pooled.claims = sharedView(Int32Array, buffer);
      for (const id of IDS) pooled.attempts.push({ id, estimate: 0 });
      return IDS.toReversed()
        .filter((id) => pooled.takeBack(pooled.attempts.toArray().find((attempt) => attempt.id === id)))
        .join("");
    },
    worker(_, { Incoming, CALL, POOLED_CALL, JOIN_POOL }) {
      const ran = [];
      const api = { run: (id) => void ran.push(id) };
      const cancellations = { isCancelled: () => false, hasByNow: () => false };
      const incoming = new Incoming({
        options: { expose: api },
        status: {},
        channel: {},
        cancellations,
        wire: { answer() {} },
      });
      incoming.runHandlerOf(incoming.accept(CALL, 1, JOIN_POOL), [sharedView(Int32Array, buffer), 1]);
      for (const id of IDS) incoming.runHandlerOf(incoming.accept(POOLED_CALL, id, "run"), [id]);
      return ran.join("");
    },
  };
  return { threads, atEnd: ({ pool, worker }) => assert.equal([...(pool + worker)].sort().join(""), "123", "owners") };
}

test("exactly one end gets each call", async (context) => {
  const { outcomes } = await verify(context, await loadEnds([]), race);
  assert.deepEqual(outcomes, [",123", "3,12", "32,1", "321,"]);
});

const PLANTED = {
  pool: [
    "pool/pool-worker.js",
    "Atomics.exchange(this.claims, attempt.id, 0) === 0",
    "!this.claims[attempt.id] || Atomics.store(this.claims, attempt.id, 0)",
  ],
  worker: ["link/pooled-calls.js", "Atomics.exchange(claims, id, 0)", "claims[id] && Atomics.store(claims, id, 0) + 1"],
};

for (const [end, patch] of Object.entries(PLANTED)) {
  test(`a planted bug is found: the ${end} tests, then sets`, async () => {
    await refute(await loadEnds([patch]), race, /owners/);
  });
}

// Real threads, on the shipped Outbox and Inbox with a tiny largest ring, and counts that are about to wrap.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { allocateBlock, RING_READ, SENT } from "../../dist/transport/memory.js";
import { bundle } from "../model/checker/load.js";
import { read } from "./stream.js";

const FRAMES = 6000;

for (const [capacity, largest, wrap, sleep] of [
  [128, 128, 2 ** 31, "word"],
  [128, 128, 2 ** 32, "port"],
  [64, 1024, 2 ** 32, "word"],
  [64, 256, 2 ** 31, "port"],
]) {
  test(`numbered frames cross rings of ${capacity} to ${largest} bytes and a port, past ${wrap}, parked on the ${sleep}`, async (t) => {
    const patches = [
      ["transport/outbox.js", /MAX_RING_BYTES = .*;/, `MAX_RING_BYTES = ${largest};`],
      ["transport/inbox.js", "canWaitAsync()", `${sleep === "word"}`],
    ];
    const code = await bundle(["transport/outbox.js", "transport/inbox.js"], { patches });
    const start = { frames: wrap - FRAMES / 2, bytes: wrap - 8192 };
    const block = allocateBlock();
    block[SENT] = start.frames;
    block[RING_READ] = start.bytes;
    const workerData = { code, block, capacity, start, frames: FRAMES, seed: capacity + largest };
    const worker = new Worker(new URL("./stream.js", import.meta.url), { workerData });
    t.after(() => worker.terminate());
    const [{ ring, grown, port }] = await Promise.all([read(workerData, worker), once(worker, "exit")]);
    t.diagnostic(`${ring} by the first ring, ${grown} by later ones, ${port} by the port`);
    assert.equal(ring + grown + port, FRAMES);
    assert.ok(port > 0 && (largest > capacity ? grown : ring) > 0);
    assert.ok(((block[SENT] - wrap) | 0) > 0 && ((block[RING_READ] - wrap) | 0) > 0, "the counts wrapped");
  });
}

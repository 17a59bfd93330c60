// The two ends of a stream of numbered frames, by a real ring and a real port. As a worker, this file is the writer.
import assert from "node:assert/strict";
import { parentPort, workerData } from "node:worker_threads";
import { Random } from "../../dist/lab/statistics/random.js";
import { payloadIn, wordsIn } from "./payloads.js";

/** A wait this long (ms) is a lost wake-up. */
const PATIENCE = 20_000;

/** Frame n has the id n, a seeded length, words that count up from n, and now and then an attachment. */
function frameSource(seed) {
  const random = new Random(seed);
  return (n) => ({
    words: Array.from({ length: 1 + random.below(random.below(50) ? 4 : 100) }, (_, i) => n + i),
    attachments: random.below(16) ? undefined : [n],
  });
}

/** Sends bursts, and after each waits until all is taken. So the last frame of each must wake the reader by itself. */
function write({ code, block, capacity, start, frames, seed }) {
  const { Outbox } = new Function(code)();
  const outbox = new Outbox(block, {
    postFrame: (frame, transfer) => parentPort.postMessage(frame, transfer),
    wakePeer: () => parentPort.postMessage(0),
  });
  const [frameOf, bursts] = [frameSource(seed), new Random(seed + 1)];
  const nap = new Int32Array(new SharedArrayBuffer(4));
  Object.assign(outbox, { $sent: start.frames | 0, $written: start.bytes | 0 });
  outbox.openRing(capacity);
  for (let n = 0; n < frames; n++) {
    const { words, attachments } = frameOf(n);
    outbox.send(0, n, payloadIn(outbox, words, attachments));
    if (n < frames - 1 && bursts.below(6)) continue;
    const until = performance.now() + PATIENCE;
    for (let polls = 0; outbox.queuedBytes() > 0; polls++) {
      assert.ok(performance.now() < until, `frame ${n} was never taken`);
      if (polls > 200) Atomics.wait(nap, 0, 0, 0.05);
    }
  }
}

/** Takes and checks every frame that `worker` sends. Resolves with how many came by each way. */
export function read({ code, block, capacity, start, frames, seed }, worker) {
  const { Inbox } = new Function(code)();
  const inbox = Object.assign(new Inbox(), { taken: start.frames | 0, $read: start.bytes | 0 });
  const frameOf = frameSource(seed);
  const ways = { ring: 0, grown: 0, port: 0 };
  let n = 0;
  inbox.openRing(block, capacity);
  return new Promise((resolve, reject) => {
    const run = () => {
      try {
        do {
          inbox.unpark();
          for (; inbox.open(); inbox.done(), n++) {
            const { words, attachments } = frameOf(n);
            assert.deepEqual([inbox.id, wordsIn(inbox, words.length), inbox.attachments], [n, words, attachments]);
            ways[inbox.length === 0 ? "port" : inbox.memory.bytes.buffer === block.buffer ? "ring" : "grown"]++;
          }
        } while (n < frames && !inbox.park(run));
        if (n === frames) resolve(ways);
      } catch (error) {
        reject(error);
      }
    };
    worker.on("message", (message) => {
      if (message !== 0) inbox.add(message);
      run();
    });
    run();
  });
}

if (workerData?.block) write(workerData);

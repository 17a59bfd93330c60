// An Outbox and its Inbox on one thread, with a port that delivers when the test says so.
import assert from "node:assert/strict";
import { test } from "node:test";
import { NO_ROOM } from "../../dist/codec/index.js";
import { Random } from "../../dist/lab/statistics/random.js";
import { Inbox } from "../../dist/transport/inbox.js";
import { allocateBlock } from "../../dist/transport/memory.js";
import { MAX_RING_BYTES, Outbox } from "../../dist/transport/outbox.js";
import { payloadIn, wordsIn } from "./payloads.js";

const GIB = 2 ** 30;

/** The ways in which a link can stand: sharing memory, having offered some in vain, or having none. */
const LINKS = { shared: [true, true], "with a block that was refused": [true, false], "with no block": [false, false] };

function ends([hasBlock, isShared] = LINKS.shared, capacity = 64) {
  const block = hasBlock ? allocateBlock() : undefined;
  const port = [];
  const postFrame = (frame, transfer) => port.push(structuredClone(frame, { transfer }));
  const [outbox, inbox] = [new Outbox(block, { postFrame, wakePeer: assert.fail }), new Inbox()];
  if (isShared) {
    outbox.openRing(capacity);
    inbox.openRing(block, capacity);
  }
  const send = (id, words, attachments) => outbox.send(0, id, payloadIn(outbox, words, attachments));
  /** Lets the port's frames arrive, takes all that can be taken, and gives their ids. */
  const takeAll = (arrived = port.splice(0)) => {
    const ids = [];
    for (const frame of arrived) inbox.add(frame);
    for (; inbox.open(); inbox.done()) ids.push(inbox.id);
    if (!isShared) outbox.acknowledge(inbox.receipt);
    return ids;
  };
  return { outbox, inbox, port, send, takeAll };
}

for (const [name, link] of Object.entries(LINKS)) {
  test(`frames come out whole and in order, however far the reader and the port lag, ${name}`, () => {
    for (let seed = 0; seed < 40; seed++) {
      const random = new Random(seed);
      const { outbox, inbox, port } = ends(link);
      const sent = [];
      const received = [];
      const take = () => {
        if (!inbox.open()) return false;
        assert.ok(inbox.open() && inbox.startAt % 8 === 0, "a frame can be opened again, and is aligned");
        received.push([inbox.kind, inbox.id, wordsIn(inbox, sent[received.length][2].length), inbox.attachments]);
        inbox.done();
        return true;
      };
      for (let i = 0; i < 50; i++) {
        const length = seed === 0 && i === 9 ? 100_000 : 1 + random.below(i % 10 === 9 ? 750 : 5);
        const words = Array.from({ length }, () => random.uint32() | 0);
        const [kind, id, attachments] = [random.below(15), random.uint32() | 0, random.below(6) ? undefined : [i]];
        sent.push([kind, id, words, attachments]);
        outbox.send(kind, id, payloadIn(outbox, words, attachments));
        while (port.length > 0 && random.below(2)) inbox.add(port.splice(random.below(port.length), 1)[0]);
        while (random.below(4) && take());
      }
      for (const frame of port) inbox.add(frame);
      while (take());
      assert.deepEqual(received, sent, `seed ${seed}`);
      assert.equal(inbox.backlog(), 0);
    }
  });

  test(`queued bytes count what waits and return to 0, past 64 GiB in all, ${name}`, () => {
    const { outbox, send, takeAll } = ends(link);
    for (let sent = 0; sent <= 64; sent++) {
      send(1, [1, 2]);
      const small = outbox.queuedBytes();
      outbox.send(0, 2, { ...payloadIn(outbox, [1], ["large"]), attachedBytes: GIB });
      const large = outbox.queuedBytes() - small;
      assert.ok(small >= 8 && small < 1000 && large >= GIB && large < GIB + 1000, `${small}, ${large} at ${sent} GiB`);
      assert.deepEqual([takeAll(), outbox.queuedBytes()], [[1, 2], 0], `at ${sent} GiB`);
    }
  });
}

test("a frame that is still on the port holds up the next", () => {
  const { inbox, send, takeAll } = ends();
  send(1, [1], ["beside"]);
  send(2, [2]);
  assert.deepEqual([takeAll([]), inbox.awaitsPort, inbox.backlog()], [[], true, 2]);
  assert.deepEqual([takeAll(), inbox.awaitsPort, inbox.backlog()], [[1, 2], false, 0]);
});

test("a frame that comes twice is taken once", () => {
  const { inbox, port, send, takeAll } = ends(LINKS["with no block"]);
  send(1, [1]);
  assert.deepEqual([inbox.add(port[0]), inbox.add(port[0]), takeAll([])], [true, false, [1]]);
  assert.deepEqual([inbox.add(port[0]), takeAll([])], [false, []]);
});

test("a receipt that was overtaken changes nothing", () => {
  const { outbox, inbox, send, takeAll } = ends(LINKS["with no block"]);
  send(1, [1]);
  takeAll();
  const old = inbox.receipt;
  send(2, [2]);
  takeAll();
  outbox.acknowledge(old);
  assert.equal(outbox.queuedBytes(), 0);
});

test("a frame that cannot be posted is not sent, and leaves no gap", () => {
  const { outbox, send, takeAll } = ends();
  assert.throws(() => send(1, [1], [() => {}]), { name: "DataCloneError" });
  assert.equal(outbox.queuedBytes(), 0);
  send(2, [2]);
  assert.deepEqual(takeAll(), [2]);
});

test("a ring that is read in time does not grow, not even for one large payload", () => {
  const { outbox, send, takeAll } = ends();
  const { memory } = outbox;
  for (let id = 0; id < 100; id++) {
    send(id, id === 50 ? new Int32Array(1 << 18) : [id]);
    assert.deepEqual(takeAll(), [id]);
  }
  assert.ok(outbox.memory === memory);
});

test("rings that nobody reads stop growing, and the rest goes by the port", () => {
  const { outbox, port, takeAll } = ends(LINKS.shared, 2 ** 17);
  const payload = payloadIn(NO_ROOM, new Int32Array(25_000));
  const ids = Array.from({ length: 200 }, (_, id) => id);
  for (const id of ids) outbox.send(0, id, payload);
  assert.equal(outbox.memory.bytes.length, MAX_RING_BYTES);
  assert.equal(port.at(-1)[2], ids.at(-1));
  assert.ok(outbox.queuedBytes() >= 200 * 100_000);
  assert.deepEqual([takeAll(), outbox.queuedBytes()], [ids, 0]);
});

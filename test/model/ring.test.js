// Outbox and Inbox, with the least that can drive them, under every interleaving.
import assert from "node:assert/strict";
import { test } from "node:test";
import { payloadIn, wordsIn } from "../transport/payloads.js";
import { load, refute, verify } from "./checker/index.js";

const OUTBOX = "transport/outbox.js";
const INBOX = "transport/inbox.js";
/** Bytes: two frames of two words, and the header after them. */
const CAPACITY = 64;

/** With `grows` false, the first ring is also the largest. */
function loadEnds({ patches = [], grows = true, ...platform } = {}) {
  const capped = grows ? [] : [[OUTBOX, /MAX_RING_BYTES = .*;/, `MAX_RING_BYTES = ${CAPACITY};`]];
  return load([OUTBOX, INBOX, "transport/memory.js"], { ...platform, patches: [...capped, ...patches] });
}

const short = (n) => ({ words: [10 * n, 10 * n + 1] });
const attached = (n) => ({ ...short(n), attachments: [`beside ${n}`] });
const ONE = [short(1)];
const TWO = [short(1), short(2)];
/** The third wraps if the reader has taken the others, and else finds the ring full. */
const THREE = [...TWO, short(3)];
const MIXED = [short(1), attached(2), short(3)];
/** The second wraps, and the place after it is in the first one's payload, which looks like the third one's stamp. */
const FALSE_STAMP = [{ words: [0, 0, 7, 0, 0, 24] }, short(2), attached(3)];

/**
 * The reader's result says how each frame came: by the first ring, by a later one, or by the port. `sent` and `written`
 * are where the counts of frames and of bytes start. `nudges` are messages that wake the reader for nothing.
 */
function stream({ frames = THREE, sent = 0, written = 0, nudges = 0, spurious = 0, wakesEarly = false } = {}) {
  return ({ allocateBlock, SENT, RING_READ }) => {
    const block = allocateBlock();
    block[SENT] = sent | 0;
    block[RING_READ] = written | 0;
    const threads = {
      writer(t, { Outbox }) {
        const outbox = new Outbox(block, {
          postFrame: (frame) => t.post("reader", frame),
          wakePeer: () => t.post("reader", 0),
        });
        Object.assign(outbox, { $sent: sent | 0, $written: written | 0 });
        t.alone(() => outbox.openRing(CAPACITY));
        for (const [i, { words, attachments }] of frames.entries()) {
          if (wakesEarly) outbox.wakePeer();
          outbox.send(i, -i, payloadIn(outbox, words, attachments));
          t.checkpoint(outbox, i);
        }
        t.keep();
      },
      reader(t, { Inbox }) {
        const inbox = Object.assign(new Inbox(), { taken: sent | 0, $read: written | 0 });
        inbox.openRing(block, CAPACITY);
        const firstRing = inbox.$ring.memory;
        const ways = [];
        const take = () => {
          const i = ways.length;
          const { words, attachments } = frames[i] ?? assert.fail("a frame too many");
          const got = [inbox.kind, inbox.id, wordsIn(inbox, words.length), inbox.attachments];
          assert.deepEqual(got, [i, -i | 0, words, attachments], "a wrong frame");
          ways.push(inbox.length === 0 ? "port" : inbox.memory === firstRing ? "ring" : "grown");
          inbox.done();
        };
        const run = () => {
          do {
            t.checkpoint("woken", inbox, ways);
            inbox.unpark();
            while (inbox.open()) {
              take();
              t.checkpoint("taken", inbox, ways);
            }
          } while (ways.length < frames.length && !inbox.park(run));
          assert.ok(t.waits.size <= 1, "open waits pile up");
        };
        for (let i = 0; i < nudges; i++) t.alone(() => t.post("reader", 0));
        t.onMessage = (message) => {
          if (message !== 0) inbox.add(message);
          run();
        };
        t.isDone = () => ways.length === frames.length;
        t.keep(inbox, ways);
        run();
        return ways;
      },
    };
    return { threads, spurious };
  };
}

/** Verifies a stream, and gives each way in which its frames can come. */
async function waysOf(t, ends, options) {
  const { outcomes } = await verify(t, await loadEnds(ends), stream(options));
  return outcomes.map((outcome) => outcome.slice(1));
}

for (const [way, platform] of Object.entries({ "on the word": {}, "on the port": { waitAsync: false } })) {
  test(`a third frame wraps or grows a ring that holds two, parked ${way}`, async (t) => {
    assert.deepEqual(await waysOf(t, platform), ["ring,ring,grown", "ring,ring,ring"]);
  });

  test(`a third frame wraps or goes round a ring that cannot grow, parked ${way}`, async (t) => {
    assert.deepEqual(await waysOf(t, { ...platform, grows: false }), ["ring,ring,port", "ring,ring,ring"]);
  });

  test(`a frame with attachments keeps its place among the ring's, parked ${way}`, async (t) => {
    assert.deepEqual(await waysOf(t, platform, { frames: MIXED }), ["ring,port,ring"]);
  });

  test(`a reader that is woken ahead of each frame still gets it, parked ${way}`, async (t) => {
    assert.deepEqual(await waysOf(t, platform, { frames: TWO, wakesEarly: true }), ["ring,ring"]);
  });

  test(`a frame longer than the ring, parked ${way}`, async (t) => {
    const frames = [{ words: Array.from({ length: 10 }, (_, i) => i + 1) }, short(2)];
    assert.deepEqual(await waysOf(t, platform, { frames }), ["grown,grown"]);
    assert.deepEqual(await waysOf(t, { ...platform, grows: false }, { frames }), ["port,ring"]);
  });
}

test("an old payload is not taken for the stamp of a frame that went by the port", async (t) => {
  const frames = FALSE_STAMP;
  assert.deepEqual(await waysOf(t, { grows: false }, { frames }), ["ring,port,port", "ring,ring,port"]);
});

/** The second frame's number wraps, and so does the count of bytes with the ring. */
const nearing = (wrap) => ({ sent: wrap - 2, written: wrap - CAPACITY });

for (const wrap of [2 ** 31, 2 ** 32]) {
  test(`the counts of frames and of bytes pass ${wrap}`, async (t) => {
    assert.deepEqual(await waysOf(t, {}, nearing(wrap)), ["ring,ring,grown", "ring,ring,ring"]);
    const ways = await waysOf(t, { grows: false }, { ...nearing(wrap), frames: [...THREE, short(4)] });
    assert.ok(ways.includes("ring,ring,ring,ring") && ways.includes("ring,ring,ring,port"), `${ways}`);
  });
}

test("a reader that is woken for nothing reuses its open wait", async (t) => {
  assert.deepEqual(await waysOf(t, {}, { frames: TWO, nudges: 2, spurious: 1 }), ["ring,ring"]);
});

const PUBLISH = "Atomics.store(block, SENT, this.#sent);";
const NO_RECHECK = [INBOX, /if \(this.open\(\)\)\s+return false;/, ""];
const FOR_EVER = /reader would wait for ever/;
const WRONG = /wrong frame/;

const PLANTED = {
  "no second look before parking on the word": [NO_RECHECK, FOR_EVER, { frames: ONE }],
  "no second look before parking on the port": [NO_RECHECK, FOR_EVER, { frames: ONE }, { waitAsync: false }],
  "the sleep word loaded before the frame is published": [
    [
      OUTBOX,
      /(Atomics.store\(block, SENT, this.#sent\);\s+this.isSent = true;)\s+if \((Atomics.load\(block, SLEEP\) !== AWAKE)\)/,
      "const sleeps = $2; $1 if (sleeps)",
    ],
    FOR_EVER,
    { frames: ONE },
  ],
  "a frame that is never published": [[OUTBOX, PUBLISH, ""], FOR_EVER, { frames: ONE }],
  "a frame published before its header is whole": [
    [OUTBOX, "words[header + KIND] = kind;", `${PUBLISH} $&`],
    /wrong frame|too many/,
    { frames: TWO },
  ],
  "room taken that the reader has not passed": [
    [OUTBOX, "ringBytes - this.#unread()", "ringBytes"],
    /wrong frame|for ever/,
  ],
  "room given back before it is read": [
    [INBOX, "this.memory = memory;", "$& Atomics.store(this.#block, RING_READ, this.#read + this.length);"],
    WRONG,
    { frames: [{ words: [1, 2, 3, 4, 5, 6] }, short(2)] },
  ],
  "the next stamp left as it was": [
    [OUTBOX, "words[header + (length >> 2) + STAMP] = 0;", ""],
    WRONG,
    { frames: FALSE_STAMP },
    { grows: false },
  ],
  "a reader that does not look at the stamp": [
    [INBOX, "words[(place >> 2) + STAMP] !== ((next << 1) | 1)", "false"],
    WRONG,
    { frames: MIXED },
  ],
  "a wrap that leaves no mark": [[OUTBOX, /ring.words\[\(place >> 2\) \+ STAMP\] = .*;/, ""], FOR_EVER],
  "a reader that stays in the old ring": [[INBOX, /this.#ring = ringIn\(payload.*;/, ""], FOR_EVER],
  "a finished wait taken for an open one": [[INBOX, "this.#isWaiting = false;", ""], FOR_EVER, { frames: TWO }],
  "a new wait for each sleep": [[INBOX, " || this.#isWaiting", ""], /pile up/, { frames: ONE, nudges: 1 }],
  "a difference of frame counts that does not wrap": [
    [INBOX, "((Atomics.load(this.#block, SENT) - next) | 0)", "(Atomics.load(this.#block, SENT) - next)"],
    WRONG,
    nearing(2 ** 31),
  ],
  "a difference of byte counts that does not wrap": [
    [OUTBOX, "Atomics.load(this.#block, RING_READ)) | 0", "Atomics.load(this.#block, RING_READ))"],
    /wrong frame|for ever/,
    { ...nearing(2 ** 31), frames: [...THREE, short(4)] },
    { grows: false },
  ],
};

for (const [bug, [patch, problem, options, ends]] of Object.entries(PLANTED)) {
  test(`planted: ${bug}`, async () => {
    await refute(await loadEnds({ ...ends, patches: [patch] }), stream(options), problem);
  });
}

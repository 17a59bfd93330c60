// Channel, Pump, Blocker and Replier together, on tiny memory and a modelled port, under every interleaving.
import assert from "node:assert/strict";
import { test } from "node:test";
import { payloadIn, wordsIn } from "../transport/payloads.js";
import { load, refute, SharedBuffer, sharedView, verify } from "./checker/index.js";

const CHANNEL = "transport/channel.js";
const BLOCKER = "transport/blocker.js";
const MEMORY = "transport/memory.js";

const STUBS = {
  // The handshake is left to each scenario. A frame whose first attachment is "uncloneable" is refused.
  "transport/port.js": `export class Port {
    constructor(endpoint, block, limit, events) {
      Object.assign(this, { events, peer: endpoint.peer });
      model.running.thread.onMessage = (data) => events.arrived(data, true);
    }
    post(data) { model.running.thread.post(this.peer, data); }
    postFrame(frame) {
      if (frame[6]?.[0] === "uncloneable") throw Object.assign(new Error("uncloneable"), { code: "NOT_CLONEABLE" });
      this.post(frame);
    }
    readWaiting() { return model.node && model.running.thread.receive((data) => this.events.arrived(data, false)); }
    useRoute() {}
    greetAgain() {}
    hold() {}
    close() {}
  }`,
};

/** A ring of two short frames, a mailbox of two words, short spins, and no time-out that would hide a lost wake-up. */
const SETTINGS = [
  [MEMORY, /FIRST_RING_BYTES = .*;/, "FIRST_RING_BYTES = 64;"],
  [MEMORY, /MAILBOX_BYTES = .*;/, "MAILBOX_BYTES = 8;"],
  ["transport/mailbox.js", /PATIENCE = \d+/, "PATIENCE = Infinity"],
  [BLOCKER, /GREETING_INTERVAL = \d+/, "GREETING_INTERVAL = Infinity"],
  ["transport/spinner.js", /POLLS_PER_LOOK = \d+/, "POLLS_PER_LOOK = 1"],
  // A thread is run again and again with the same modules, so its pump must not outlive a run.
  ["transport/pump.js", "pump ??=", "pump ="],
  // The checker cuts a thread off by a throw, which the channel must not take for a full stack.
  [CHANNEL, /catch \{\s+Promise.resolve\(\).then\(this.#wakeBothEnds\);/, "finally {"],
  [CHANNEL, "if (!this.outbox.isSent)", ""],
];

function loadChannel({ patches = [], ...platform } = {}) {
  const entries = [CHANNEL, BLOCKER, MEMORY, "protocol.js"];
  return load(entries, { ...platform, stubs: STUBS, patches: [...SETTINGS, ...patches] });
}

const ignore = () => {};

/** Has a channel meet its peer. A thread's first buffer is its block. */
function meet(channel, { FIRST_RING_BYTES, MAILBOX_START, MAILBOX_BYTES }) {
  const block = new SharedBuffer(MAILBOX_START + MAILBOX_BYTES, `${channel.port.peer}0`);
  channel.port.events.met(sharedView(Int32Array, block, FIRST_RING_BYTES), 1000);
}

/** Makes one end, as far through the handshake as `met` and `heard` say. */
function join(t, shipped, peer, { met = true, heard = true, frame = assert.fail, gone = assert.fail } = {}) {
  const { Channel, STATE, WAITING, ACCEPTED } = shipped;
  const events = { met: ignore, opened: ignore, preview: ignore, ending: ignore, isBusy: ignore, gone };
  return t.alone(() => {
    const channel = new Channel({ peer }, true, "park", 1000, events);
    channel.takeFrame = frame;
    if (met) meet(channel, shipped);
    // The peer's `met` would do this, but the threads are set up one after the other.
    if (heard && channel.own[STATE] === WAITING) channel.own[STATE] = ACCEPTED;
    if (heard) channel.port.events.heard();
    return channel;
  });
}

/**
 * `a` sends a frame for each entry, with those attachments and `lengths` words, and does nothing more. `b` must get all
 * that could be posted, in order. If `dies`, `b` is then told that `a` is gone, and must report that after the last one.
 */
const sending =
  (lists, { kind = "CALL", dies = false, lengths = [] } = {}) =>
  () => ({
    threads: {
      a(t, shipped) {
        const channel = join(t, shipped, "b", { met: false });
        for (const [i, list] of lists.entries()) {
          try {
            channel.send(shipped[kind], i + 1, payloadIn(channel.room, new Array(lengths[i] ?? 1).fill(i + 10), list));
          } catch (error) {
            if (error.code !== "NOT_CLONEABLE") throw error;
          }
          t.checkpoint(channel, i);
        }
        if (dies) t.post("b", "gone");
        channel.close();
        t.keep();
      },
      b(t, shipped) {
        const due = lists.map((list, i) => [i + 1, [i + 10], list]).filter(([, , list]) => list?.[0] !== "uncloneable");
        const frame = (open) => {
          assert.deepEqual([open.id, wordsIn(open, 1), open.attachments], due.shift(), "a wrong frame");
          open.done();
          // Results come in a loop whose place is not part of the state.
          if (kind === "CALL") t.checkpoint("delivered", channel, due);
          return true;
        };
        const gone = () => {
          assert.equal(due.shift(), "gone", "gone before its last frame");
          channel.close();
        };
        const channel = join(t, shipped, "a", { frame, gone });
        if (dies) {
          const { events } = channel.port;
          const { arrived } = events;
          events.arrived = (data, inTask) => (data === "gone" ? events.gone("gone") : arrived(data, inTask));
          due.push("gone");
        }
        t.keep(channel, due);
        t.isDone = () => due.length === 0;
      },
    },
  });

const PLAIN = undefined;
const PLATFORMS = { "on the word": {}, "on the port": { waitAsync: false }, "in Node": { node: true } };

for (const [way, platform] of Object.entries(PLATFORMS)) {
  test(`a pump follows its peer to a new ring, ${way}`, async (t) => {
    await verify(t, await loadChannel(platform), sending([PLAIN, PLAIN], { lengths: [1, 10] }));
  });

  test(`a pump takes frames as they are written, ${way}`, async (t) => {
    await verify(t, await loadChannel(platform), sending([PLAIN, PLAIN]));
  });

  test(`a posted frame wakes the pump, and is not overtaken, ${way}`, async (t) => {
    await verify(t, await loadChannel(platform), sending([["x"], PLAIN]));
  });

  test(`a frame that cannot be posted leaves no gap, ${way}`, async (t) => {
    await verify(t, await loadChannel(platform), sending([["uncloneable"], PLAIN]));
  });

  test(`a peer is reported gone after its last frame, ${way}`, async (t) => {
    await verify(t, await loadChannel(platform), sending([PLAIN], { dies: true }));
  });
}

test("a batch of results keeps its order across ring and port", async (t) => {
  await verify(t, await loadChannel({ node: true }), sending([PLAIN, ["x"]], { kind: "RETURN" }));
});

test("planted: a number used up by a frame that was refused", async () => {
  const patches = [["transport/outbox.js", "this.#poster.postFrame(", "this.#sent = number; $&"]];
  await refute(await loadChannel({ patches }), sending([["uncloneable"], PLAIN]), /b would wait for ever/);
});

test("planted: a channel that parks though a frame has come", async () => {
  const patches = [[CHANNEL, "!this.inbox.park(this.#wake)", "(this.inbox.park(this.#wake), false)"]];
  await refute(await loadChannel({ patches }), sending([PLAIN]), /b would wait for ever/);
});

const ID = -7;
const REPLY = [1, 2, 3];

/** `a` makes a blocking call before it has heard of `b`, and says what came of it. `serve` is all that `b` does. */
const calling =
  (serve, { words = [1], ms = Infinity } = {}) =>
  () => ({
    threads: {
      a(t, shipped) {
        const channel = join(t, shipped, "b", { met: false, heard: false });
        const blocker = new shipped.Blocker(channel, channel.own, "park");
        assert.ok(blocker.begin(ID) && blocker.awaitPeer(Infinity));
        t.checkpoint("connected", channel);
        channel.send(shipped.CALL, ID, payloadIn(channel.room, words));
        t.checkpoint("sent", channel);
        let outcome = "none";
        if (blocker.awaitReply(ID, ms)) {
          assert.deepEqual(wordsIn(blocker.mailbox, REPLY.length), REPLY, "a wrong reply");
          outcome = blocker.attachments?.[0] ?? "reply";
        }
        assert.equal(channel.goneError, undefined, "the reply broke off");
        blocker.end();
        channel.close();
        t.keep(outcome);
        return outcome;
      },
      b: serve,
    },
  });

function hangUpAtOnce(t, shipped) {
  const channel = join(t, shipped, "a", { met: false, heard: false });
  meet(channel, shipped);
  channel.hangUp(false);
  channel.close();
  t.keep();
}

const answer =
  ({ thenHangUp = false, attachments } = {}) =>
  (t, shipped) => {
    const frame = (open) => {
      const { id } = open;
      open.done();
      t.checkpoint("called", channel);
      const replier = new shipped.Replier(channel, channel.peer, "park");
      replier.send(shipped.RETURN, id, payloadIn(replier.room, REPLY, attachments));
      if (thenHangUp) channel.hangUp(false);
      channel.close();
      t.keep();
      return false;
    };
    const channel = join(t, shipped, "a", { heard: false, frame });
    t.keep(channel);
  };

const outcomesOf = async (t, scenario, platform) => (await verify(t, await loadChannel(platform), scenario)).outcomes;

test("a hang-up frees a caller that is blocked for the handshake, or for a reply", async (t) => {
  assert.deepEqual(await outcomesOf(t, calling(hangUpAtOnce)), ["none,"]);
});

test("a reply in parts that was sent before a hang-up is read", async (t) => {
  assert.deepEqual(await outcomesOf(t, calling(answer({ thenHangUp: true }))), ["reply,"]);
});

test("a blocking call longer than the ring is answered", async (t) => {
  assert.deepEqual(await outcomesOf(t, calling(answer(), { words: new Array(10).fill(1) })), ["reply,"]);
});

test("a blocking call ends by its reply or its time-out", async (t) => {
  assert.deepEqual(await outcomesOf(t, calling(answer(), { ms: 5 })), ["none,", "reply,"]);
});

test("in Node, a reply's attachments are there when it is", async (t) => {
  assert.deepEqual(await outcomesOf(t, calling(answer({ attachments: ["beside"] })), { node: true }), ["beside,"]);
});

test("planted: a verdict or a hang-up that wakes nobody", async () => {
  for (const word of ["STATE", "MAIL"]) {
    const patches = [[MEMORY, `Atomics.notify(block, ${word});`, ""]];
    await refute(await loadChannel({ patches }), calling(hangUpAtOnce), /a would wait for ever/);
  }
});

const bothBlock = (stageOfA, stageOfB) => () => {
  const block = (peer, stage) => (t, shipped) => {
    const channel = join(t, shipped, peer, stage);
    const blocks = new shipped.Blocker(channel, channel.own, "park").begin(ID);
    channel.close();
    return blocks;
  };
  return {
    threads: { a: block("b", stageOfA), b: block("a", stageOfB) },
    atEnd: ({ a, b }) => assert.ok(!(a && b), "both block"),
  };
};

const MET = { heard: false };
const STRANGER = { met: false, heard: false };

test("of two ends that block at once, one finds out, at each stage of the handshake", async (t) => {
  const shipped = await loadChannel();
  for (const stages of [[], [MET], [MET, MET], [MET, STRANGER], [MET, { met: false }]]) {
    const { outcomes } = await verify(t, shipped, bothBlock(...stages));
    assert.deepEqual(outcomes, ["false,false", "false,true", "true,false"]);
  }
});

test("planted: a block that is announced after the look, or not to a stranger", async () => {
  const announce = "this.mailbox.expect(id);";
  const late = [[BLOCKER, announce, `const free = !peerBlockedOn(this.#channel); ${announce} return free;`]];
  await refute(await loadChannel({ patches: late }), bothBlock(), /both block/);
  const silent = [[BLOCKER, "Atomics.store(peer, GUEST_BLOCKED, 1)", ""]];
  await refute(await loadChannel({ patches: silent }), bothBlock(MET, STRANGER), /both block/);
});

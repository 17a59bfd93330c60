// Replies to blocking calls, through a mailbox of two words, under every interleaving.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BROKEN, NOT_BEGUN, PASSED } from "../../dist/transport/mailbox.js";
import { payloadIn, wordsIn } from "../transport/payloads.js";
import { load, refute, verify } from "./checker/index.js";

const OUTCOMES = { [NOT_BEGUN]: "none", [PASSED]: "passed", [BROKEN]: "broken" };
const MAILBOX = "transport/mailbox.js";
const MEMORY = "transport/memory.js";
const CAPACITY = 8;

/** An end that loses patience would hide a lost wake-up, so it does only where a test asks for that. */
function loadEnds({ patches = [], isPatient = true } = {}) {
  const patient = isPatient ? [[MAILBOX, /PATIENCE = \d+/, "PATIENCE = Infinity"]] : [];
  return load([MAILBOX, MEMORY], { patches: [...patient, ...patches] });
}

const replyTo = (id, length) => Array.from({ length }, (_, i) => 100 * id - i);

/**
 * The owner makes a call for each `[words in the reply, ms to wait]`. The guest answers the first `answers` of them,
 * and then hangs up if `hangsUp`. Each end's result is its outcome of each call, on which they must agree.
 */
function calling(calls, { answers = calls.length, hangsUp = false, mayBreak = false } = {}) {
  return ({ allocateBlock }) => {
    const block = allocateBlock();
    const threads = {
      owner(t, { Mailbox }) {
        const mailbox = new Mailbox(block, "park", CAPACITY);
        const outcomes = [];
        for (const [i, [length, ms = Infinity]] of calls.entries()) {
          const id = -1 - i;
          mailbox.expect(id);
          t.post("guest", id);
          const outcome = OUTCOMES[mailbox.receive(id, ms)];
          if (outcome === "passed") {
            assert.deepEqual([mailbox.kind, wordsIn(mailbox, length)], [-id, replyTo(id, length)], "a wrong reply");
          }
          mailbox.finish();
          outcomes.push(outcome);
          t.clock = 0;
          t.checkpoint(outcomes);
        }
        return outcomes.join(" ");
      },
      guest(t, { Mailbox, setState, CLOSED }) {
        const mailbox = new Mailbox(block, "park", CAPACITY);
        const outcomes = [];
        const hangUpIfDone = () => hangsUp && outcomes.length === answers && setState(block, CLOSED);
        t.onMessage = (id) => {
          if (outcomes.length === answers) return;
          outcomes.push(OUTCOMES[mailbox.send(-id, id, payloadIn(mailbox, replyTo(id, calls[-1 - id][0])))]);
          hangUpIfDone();
        };
        t.keep(outcomes);
        hangUpIfDone();
        return { toString: () => outcomes.join(" ") };
      },
    };
    const passed = (outcomes) => `${outcomes}`.split(" ").flatMap((outcome, i) => (outcome === "passed" ? i : []));
    const atEnd = ({ owner, guest }) => {
      if (owner.includes("broken")) assert.ok(mayBreak, "a reply broke off");
      else assert.deepEqual(passed(owner), passed(guest), "the ends disagree");
    };
    return { threads, atEnd, spurious: 1 };
  };
}

const outcomesOf = async (t, scenario, ends) => (await verify(t, await loadEnds(ends), scenario)).outcomes;

const SHORT = calling([[2]]);
const IN_PARTS = calling([[3]]);
const HURRIED = calling([[2, 5], [1]]);
const HUNG_UP = calling([[2]], { answers: 0, hangsUp: true });

test("replies pass in place, in whole parts, and with a short last part", async (t) => {
  assert.deepEqual(await outcomesOf(t, calling([[4], [2], [5]])), ["passed passed passed,passed passed passed"]);
});

test("both ends agree on whether a call timed out, and its reply never reaches the next call", async (t) => {
  for (const scenario of [HURRIED, calling([[3, 5], [3]])]) {
    assert.deepEqual(await outcomesOf(t, scenario), ["none passed,none passed", "passed passed,passed passed"]);
  }
});

test("a hang-up frees the owner, whenever it comes", async (t) => {
  assert.deepEqual(await outcomesOf(t, HUNG_UP), ["none,"]);
});

test("a reply that was sent before a hang-up is read, and the next call gets none", async (t) => {
  for (const length of [2, 3]) {
    const scenario = calling([[length], [2]], { answers: 1, hangsUp: true });
    assert.deepEqual(await outcomesOf(t, scenario), ["passed none,passed"]);
  }
});

test("an end that loses patience breaks the reply off, and no part of it passes for the whole", async (t) => {
  const outcomes = await outcomesOf(t, calling([[3]], { hangsUp: true, mayBreak: true }), { isPatient: false });
  assert.deepEqual(outcomes, ["broken,broken", "broken,passed", "passed,passed"]);
});

const PLANTED = {
  "a guest that does not claim the call": [
    [MAILBOX, "Atomics.compareExchange(block, OWNER_BLOCKED, id, 0) !== id", "false"],
    HURRIED,
    /wrong reply|disagree/,
  ],
  "a guest that tests the claim, then sets it": [
    [
      MAILBOX,
      "Atomics.compareExchange(block, OWNER_BLOCKED, id, 0) !== id",
      "block[OWNER_BLOCKED] !== id || Atomics.store(block, OWNER_BLOCKED, 0)",
    ],
    HURRIED,
    /wrong reply|disagree|for ever/,
  ],
  "an owner that gives up on a call that the guest has claimed": [
    [
      MAILBOX,
      "Atomics.compareExchange(block, OWNER_BLOCKED, id, 0) === id",
      "Atomics.store(block, OWNER_BLOCKED, 0) + 1",
    ],
    HURRIED,
    /wrong reply|disagree/,
  ],
  "a part published before it is copied": [
    [MAILBOX, "if (memory && memory !== this.#shared)", "Atomics.store(block, MAIL, at - from); $&"],
    IN_PARTS,
    /wrong reply/,
  ],
  "a guest that does not wait for a part to be taken": [
    [MAILBOX, "!this.#waitWhile(at - from, PATIENCE)", "false"],
    IN_PARTS,
    /wrong reply|for ever/,
  ],
  "a reply that wakes nobody": [[MAILBOX, "Atomics.notify(block, MAIL);", ""], SHORT, /owner would wait for ever/],
  "a part taken in silence": [[MAILBOX, "Atomics.notify(this.#block, MAIL);", ""], IN_PARTS, /wait for ever/],
  "a hang-up that wakes nobody": [[MEMORY, "Atomics.notify(block, MAIL);", ""], HUNG_UP, /owner would wait for ever/],
  "an owner that misses an earlier hang-up": [
    [MAILBOX, "Atomics.load(block, STATE) < CLOSED", "true"],
    HUNG_UP,
    /owner would wait for ever/,
  ],
  "a hang-up that overwrites a reply": [
    [MEMORY, "Atomics.compareExchange(block, MAIL, EMPTY, HUNG_UP)", "Atomics.store(block, MAIL, HUNG_UP)"],
    calling([[3]], { hangsUp: true }),
    /broke off/,
  ],
};

for (const [bug, [patch, scenario, problem]] of Object.entries(PLANTED)) {
  test(`planted: ${bug}`, async () => {
    await refute(await loadEnds({ patches: [patch] }), scenario, problem);
  });
}

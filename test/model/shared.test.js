// The structures of stretto/shared under every interleaving, each with bugs planted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load, refute, SharedBuffer, sharedView, verify } from "./checker/index.js";

// The entry is a bundle with its own copy of the platform, which the model could not replace.
const MODULES = ["barrier", "latest", "mutex", "ring", "semaphore"].map((name) => `shared/${name}.js`);
const ALLOCATES = [
  "shared/ring.js",
  /^/,
  'import { allocateChecked } from "./allocate.js"; import { setAllocate } from "./structure.js"; setAllocate(allocateChecked);',
];
const loadShared = (options) => load(MODULES, { ...options, patches: [ALLOCATES, ...(options?.patches ?? [])] });
const cells = (count) => sharedView(Int32Array, new SharedBuffer(4 * count));
const FIRST = 32;
const SECOND = 64;

/** The writer sends 1, 2, 3 in pieces of up to `piece`, through a ring of two. Both start at `position`. */
const streaming =
  ({ position = 0, piece = 1, async = false } = {}) =>
  ({ Ring }) => {
    const { buffer } = new Ring(Float32Array, 2);
    const header = sharedView(Int32Array, buffer);
    header[FIRST] = header[SECOND] = position;
    const threads = {
      writer(t, { Ring }) {
        const ring = t.alone(() => Ring.from(buffer));
        for (let sent = 0; sent < 3; ) {
          t.checkpoint(sent);
          ring.waitForRoom();
          t.checkpoint(sent, "room");
          sent += ring.write(Float32Array.of(1, 2, 3).subarray(sent, sent + piece));
        }
      },
      async reader(t, { Ring }) {
        const ring = t.alone(() => Ring.from(buffer));
        const got = [];
        while (got.length < 3) {
          t.checkpoint(got);
          if (async) await ring.waitForDataAsync();
          else ring.waitForData();
          t.checkpoint(got, "data");
          const target = new Float32Array(2);
          got.push(...target.subarray(0, ring.read(target)));
          assert.deepEqual(got, [1, 2, 3].slice(0, got.length), "wrong data");
        }
      },
    };
    return { threads, spurious: 1 };
  };

function snapshots({ Latest }) {
  const { buffer } = new Latest(Float32Array, 2);
  const threads = {
    writer(t, { Latest }) {
      const latest = t.alone(() => Latest.from(buffer));
      for (const n of [1, 2, 3]) latest.write(Float32Array.of(n, n));
    },
    reader(t, { Latest }) {
      const latest = t.alone(() => Latest.from(buffer));
      const value = new Float32Array(2);
      for (let i = 0; i < 3; i++) {
        const [last] = value;
        t.checkpoint(i, last);
        const fresh = latest.read(value);
        assert.equal(value[0], value[1], "torn");
        assert.ok(fresh ? value[0] > last : value[0] === last, "out of order");
      }
    },
  };
  const atEnd = () => {
    const value = new Float32Array(2);
    Latest.from(buffer).read(value);
    assert.deepEqual([...value], [3, 3]);
  };
  return { threads, atEnd };
}

const LOCKS = { Mutex: ["lock", "unlock", "tryLock"], Semaphore: ["acquire", "release", "tryAcquire"] };

/** A thread for each of `ways` takes the lock once. No more than `permits` may be inside, and all must be free at last. */
const locking =
  (kind, ways, permits = 1) =>
  (shipped) => {
    const [take, give, attempt] = LOCKS[kind];
    const lock = kind === "Mutex" ? new shipped.Mutex() : new shipped.Semaphore(permits);
    const inside = cells(ways.length);
    const body =
      ({ async, timeout }, me) =>
      async (t, own) => {
        const mine = t.alone(() => own[kind].from(lock.buffer));
        if (!(async ? await mine[`${take}Async`](timeout) : mine[take](timeout))) return false;
        t.checkpoint("inside");
        inside[me] = 1;
        assert.ok(t.alone(() => ways.filter((_, i) => inside[i]).length) <= permits, "too many inside");
        t.checkpoint("leaving");
        inside[me] = 0;
        mine[give]();
        t.checkpoint("left");
        return true;
      };
    const atEnd = () => {
      for (let i = 0; i < permits; i++) assert.ok(lock[attempt]());
      assert.ok(!lock[attempt]());
    };
    return { threads: Object.fromEntries(ways.map((way, i) => [`t${i}`, body(way, i)])), atEnd };
  };

/** A thread for each of `ways` waits for `rounds` rounds. None may pass early, and either all pass or none. */
const meeting =
  (ways, rounds = 1, firstRound = 0) =>
  ({ Barrier }) => {
    const { buffer } = new Barrier(ways.length);
    const header = sharedView(Int32Array, buffer);
    header[FIRST] = firstRound << 12;
    const reached = cells(ways.length);
    const body =
      ({ async, timeout }, me) =>
      async (t, own) => {
        const barrier = t.alone(() => own.Barrier.from(buffer));
        for (let round = 1; round <= rounds; round++) {
          reached[me] = round;
          if (!(async ? await barrier.waitAsync(timeout) : barrier.wait(timeout))) return false;
          t.checkpoint(round);
          assert.ok(
            t.alone(() => ways.every((_, i) => reached[i] >= round)),
            "passed early",
          );
        }
        return true;
      };
    const atEnd = (results) => {
      assert.equal(new Set(Object.values(results)).size, 1, "only some passed");
      assert.equal(header[FIRST] & 0xfff, 0, "a party is left behind");
    };
    return { threads: Object.fromEntries(ways.map((way, i) => [`t${i}`, body(way, i)])), atEnd };
  };

/**
 * A dead party is counted at a barrier that needs one more than it and all of `ways`, so none may pass. Each of
 * `resetters` threads resets it once. A party that arrives after the last reset gives up by itself.
 */
const resetting =
  (ways, resetters = 1) =>
  ({ Barrier }) => {
    const { buffer } = new Barrier(ways.length + 2);
    const header = sharedView(Int32Array, buffer);
    header[FIRST] = 1;
    const open = (t, own) => t.alone(() => own.Barrier.from(buffer));
    const party =
      ({ async, timeout }) =>
      async (t, own) => {
        const barrier = open(t, own);
        assert.ok(!(async ? await barrier.waitAsync(timeout) : barrier.wait(timeout)), "passed early");
      };
    const bodies = [...ways.map(party), ...Array(resetters).fill((t, own) => open(t, own).reset())];
    const atEnd = () => assert.equal(header[FIRST] & 0xfff, 0, "a party is left behind");
    return { threads: Object.fromEntries(bodies.map((body, i) => [`t${i}`, body])), atEnd };
  };

/** A party waits with no time-out, and another thread resets the barrier once that party is counted. */
const releasing = ({ Barrier }) => {
  const { buffer } = new Barrier(2);
  const header = sharedView(Int32Array, buffer);
  const threads = {
    waiter: (t, { Barrier }) => t.alone(() => Barrier.from(buffer)).wait(),
    resetter(t, { Barrier }) {
      const barrier = t.alone(() => Barrier.from(buffer));
      do t.checkpoint();
      while (header[FIRST] === 0);
      barrier.reset();
      return "reset";
    },
  };
  return { threads };
};

const BLOCKS = {};
const AWAITS = { async: true };
const GIVES_UP = { timeout: 2 };
const AWAITS_BRIEFLY = { async: true, timeout: 2 };
const ALL_OR_NONE = ["false,false", "true,true"];
/** With no reset, its two words stay 0. Leaving out their loads keeps the states of three parties few enough. */
const NEVER_RESET = {
  patches: ["BEGUN", "FINISHED"].map((word) => ["shared/barrier.js", `Atomics.load(words, RESETS_${word})`, "0"]),
};

const SOUND = {
  "Ring: three elements through two": [streaming()],
  "Ring: in pieces, as the positions wrap, to an async reader": [streaming({ position: 3, piece: 2, async: true })],
  "Latest: never torn, never older": [snapshots],
  "Mutex: three threads": [locking("Mutex", [BLOCKS, BLOCKS, AWAITS]), ["true,true,true"]],
  "Mutex: time-outs": [locking("Mutex", [GIVES_UP, AWAITS_BRIEFLY]), ["false,true", "true,false", "true,true"]],
  "Mutex: polling": [locking("Mutex", [BLOCKS, AWAITS_BRIEFLY]), ["true,false", "true,true"], { waitAsync: false }],
  "Semaphore: three threads, two permits": [locking("Semaphore", [BLOCKS, BLOCKS, AWAITS], 2), ["true,true,true"]],
  "Semaphore: a time-out": [locking("Semaphore", [BLOCKS, GIVES_UP]), ["true,false", "true,true"]],
  "Barrier: three parties": [meeting([BLOCKS, BLOCKS, AWAITS]), ["true,true,true"], NEVER_RESET],
  "Barrier: two rounds, past the sign bit": [meeting([BLOCKS, AWAITS], 2, 2 ** 19 - 1), ["true,true"]],
  "Barrier: two rounds, as the round wraps": [meeting([BLOCKS, BLOCKS], 2, -1), ["true,true"]],
  "Barrier: parties withdraw": [meeting([GIVES_UP, AWAITS_BRIEFLY]), ALL_OR_NONE],
  "Barrier: a reset ends a wait": [releasing, ["false,reset"]],
  "Barrier: a reset, as parties come and go": [resetting([{ timeout: 0 }, { timeout: 0 }])],
  "Barrier: two resets at once": [resetting([{ timeout: 0 }], 2)],
  "Barrier: a reset and a time-out": [resetting([AWAITS_BRIEFLY])],
};

for (const [name, [scenario, outcomes, platform]] of Object.entries(SOUND)) {
  test(name, async (t) => {
    const found = await verify(t, await loadShared(platform), scenario);
    if (outcomes) assert.deepEqual(found.outcomes, outcomes);
  });
}

const TWO = [BLOCKS, BLOCKS];

const PLANTED = {
  "Ring publishes before it copies": [
    ["ring", "for (let done", "Atomics.store(words, mine, (position + count) % (2 * capacity)); for (let done"],
    streaming(),
    /wrong data/,
  ],
  "Ring wakes before it publishes": [
    ["ring", /(Atomics.store\(words, mine.*)\s+(wake\(words\);)/, "$2 $1"],
    streaming(),
    /wait for ever/,
  ],
  "a sleeper does not look again": [
    [
      "waiting",
      /if \(attempt\(\)\)\s+return true;(\s+const left.*\s+.*\s+.*\s+Atomics.wait\(.*)/,
      "$1 if (attempt()) return true;",
    ],
    locking("Mutex", TWO),
    /wait for ever/,
  ],
  "a waker leaves the signal as it was": [
    ["waiting", "Atomics.add(words, SIGNAL, 1);", ""],
    locking("Mutex", [BLOCKS, AWAITS]),
    /wait for ever/,
  ],
  "Latest publishes before it copies": [
    ["latest", /(this.#slots\[slot\].set\(source\);)\s+(words\[WRITING\].*)/, "$2 $1"],
    snapshots,
    /torn|out of order/,
  ],
  "Mutex tests, then sets": [
    [
      "mutex",
      "!Atomics.compareExchange(this.#words, FIRST, 0, this.#thread)",
      "!this.#words[FIRST] && !!Atomics.store(this.#words, FIRST, this.#thread)",
    ],
    locking("Mutex", TWO),
    /too many inside|does not hold/,
  ],
  "Semaphore releases in silence": [
    ["semaphore", "wake(this.#words);", ""],
    locking("Semaphore", TWO),
    /wait for ever/,
  ],
  "Barrier withdraws from a round that has passed": [
    ["barrier", "passed(state) ? state : state - 1", "state - 1"],
    meeting([GIVES_UP, GIVES_UP]),
    /left behind|only some passed/,
  ],
  "Barrier takes a reset that has begun for one that has finished": [
    ["barrier", "Atomics.load(words, RESETS_FINISHED)", "Atomics.load(words, RESETS_BEGUN)"],
    resetting([GIVES_UP]),
    /passed early/,
  ],
  "Barrier wakes nobody at a reset": [
    ["barrier", /(RESETS_FINISHED, 1\);)\s+wake\(words\);/, "$1"],
    releasing,
    /wait for ever/,
  ],
};

for (const [bug, [[file, ...patch], scenario, problem]] of Object.entries(PLANTED)) {
  test(`planted: ${bug}`, async () => {
    await refute(await loadShared({ patches: [[`shared/${file}.js`, ...patch]] }), scenario, problem);
  });
}

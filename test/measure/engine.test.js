import assert from "node:assert/strict";
import { test } from "node:test";
import { measure, measureBlocks, resultOf, speedUp, timerResolution } from "../../dist/lab/measure/index.js";
import { Random } from "../../dist/lab/statistics/index.js";

/** Time moves only when told to, and by a little at each reading, which is rounded down to `tick`. */
function fakeClock(tick = 0.001) {
  const clock = {
    time: 0,
    alarms: new Set(),
    now() {
      clock.time += tick / 100;
      return Math.floor(clock.time / tick) * tick;
    },
    async sleep(ms) {
      clock.time += ms;
    },
    alarm(_ms, callback) {
      clock.alarms.add(callback);
      return () => clock.alarms.delete(callback);
    },
  };
  return clock;
}

/** A variant that echoes its input, and takes `cost` milliseconds. */
function costing(clock, name, cost) {
  return {
    name,
    run(input) {
      clock.time += typeof cost === "function" ? cost(input) : cost;
      return input;
    },
  };
}

const echo = { next: () => 1, check: (input, output) => assert.equal(output, input) };
const near = (actual, expected) => assert.ok(Math.abs(actual / expected - 1) < 0.02, `${actual} is not ${expected}`);

test("finds each variant's time and their ratio, inside the time box", async () => {
  const clock = fakeClock();
  const result = await measure([costing(clock, "a", 0.1), costing(clock, "b", 0.4)], echo, { clock, timeBox: 500 });
  near(resultOf(result, "a").time.value, 0.1);
  near(resultOf(result, "b").percentiles.p50, 0.4);
  near(speedUp(result, "a", "b").value, 4);
  assert.equal(speedUp(result, "b", "a").verdict, "slower");
  assert.ok(clock.time > 700 && clock.time < 800, `took ${clock.time}`);
  assert.equal(clock.alarms.size, 0);
});

test("a method against itself shows no clear difference, on a machine that changes speed", async () => {
  for (let seed = 1; seed <= 10; seed++) {
    const clock = fakeClock();
    const random = new Random(seed);
    const cost = () => (0.5 + random.float()) * (Math.floor(clock.time / 300) % 2 ? 4 : 1);
    const result = await measure([costing(clock, "a", cost), costing(clock, "b", cost)], echo, { clock, seed });
    assert.equal(speedUp(result, "a", "b").verdict, "no clear difference");
  }
});

test("every round gives each variant one block, in an order that the seed fixes", async () => {
  async function order(seed) {
    const clock = fakeClock();
    const rounds = [];
    const variants = [..."abc"].map((name) => ({
      name,
      maxBatch: 1,
      async runBlock(_plan, _expected, round) {
        if (round !== undefined) rounds[round] = (rounds[round] ?? "") + name;
        return [5];
      },
    }));
    await measureBlocks(variants, { clock, seed });
    return rounds;
  }
  const rounds = await order(1);
  assert.deepEqual(await order(1), rounds);
  assert.notDeepEqual(await order(2), rounds);
  for (const round of rounds) assert.equal([...round].sort().join(""), "abc");
});

test("the warm-up is left out, and slow work still gets enough rounds for an interval", async () => {
  const clock = fakeClock();
  let runs = 0;
  const result = await measure([costing(clock, "a", () => (runs++ === 0 ? 9000 : 400))], echo, { clock });
  assert.equal(result.rounds, 6);
  near(result.variants[0].time.interval[1], 400);
});

test("work below the timer's resolution is batched, and work above it is not", async () => {
  const clock = fakeClock(1);
  const variants = [costing(clock, "fast", 0.01), costing(clock, "slow", 30)];
  const result = await measure(variants, echo, { clock, timeBox: 0 });
  assert.equal(result.resolution, 1);
  near(resultOf(result, "fast").time.value, 0.01);
  assert.ok(resultOf(result, "fast").batch >= 1900);
  assert.equal(resultOf(result, "slow").batch, 1);
  assert.throws(() => timerResolution({ now: () => 0 }), /stands still/);
});

test("a stall during the warm-up does not leave the batch too small", async () => {
  const clock = fakeClock(0.02);
  let runs = 0;
  const stalling = costing(clock, "a", () => (runs++ === 0 ? 500 : 0.001));
  const result = await measure([stalling], echo, { clock, timeBox: 0 });
  assert.ok(result.variants[0].batch > 300);
});

test("single-use inputs serve once; making them, checking them and pauses are not timed", async () => {
  for (const pause of [undefined, 5]) {
    const clock = fakeClock();
    const seen = [];
    let made = 0;
    const workload = {
      next() {
        clock.time += 2;
        return made++;
      },
      check: () => void clock.sleep(7),
      singleUse: { atMost: 8 },
      operations: 10,
      pause,
    };
    const cost = (input) => seen.push(input) && 1;
    const result = await measure([costing(clock, "a", cost), costing(clock, "b", cost)], workload, { clock });
    near(resultOf(result, "a").time.value, 0.1);
    assert.equal(new Set(seen).size, seen.length);
  }
});

test("progress rises to the end", async () => {
  const clock = fakeClock();
  const fractions = [];
  await measure([costing(clock, "a", 1)], echo, { clock, onProgress: (fraction) => fractions.push(fraction) });
  assert.ok(fractions.every((fraction, i) => fraction >= (fractions[i - 1] ?? 0)));
  assert.deepEqual([fractions[0], fractions.at(-1)], [0, 1]);
});

test("a wrong result, a hang and an abort each end the measurement with the cause", async () => {
  const clock = fakeClock();
  await assert.rejects(measure([{ name: "liar", run: () => clock.sleep(1) }], echo, { clock }), /^Error: liar: /);

  function hang() {
    setImmediate(() => [...clock.alarms][0]());
    return new Promise(() => {});
  }
  const hung = measure([{ name: "stuck", run: hang }], echo, { clock, timeout: 2000 });
  await assert.rejects(hung, /stuck: A block took more than 2 s/);

  const stop = new AbortController();
  const options = { clock, signal: stop.signal, onProgress: () => stop.abort(new Error("enough")) };
  await assert.rejects(measure([costing(clock, "a", 1)], echo, options), /enough/);
});

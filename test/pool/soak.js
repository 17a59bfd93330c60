// `npm run soak`: kills and retires workers, aborts calls, fills queues and has outages at random, and accounts for every call.
// The seed fixes the sequence of random numbers. How the threads interleave differs from run to run.
import { parseArgs } from "node:util";
import { runRound } from "./soak-round.js";

const USAGE = "Usage: npm run soak -- [--calls N] [--seed S]";
const MAX_ROUND = 100_000;
const MIN_ROUNDS = 6;
/** How far the heap may end up above its size in the first rounds: under a byte for each of ten million calls. */
const FLAT_BYTES = 4 * 2 ** 20;

function readOptions() {
  const options = { calls: { type: "string", default: "1000000" }, seed: { type: "string", default: "1" } };
  const { values } = parseArgs({ options });
  for (const [name, text] of Object.entries(values)) {
    const value = Number(text);
    if (!Number.isSafeInteger(value) || value < 1) throw new Error(`--${name} must be a whole number from 1.`);
  }
  return { calls: Number(values.calls), seed: Number(values.seed) };
}

/** A counter, hashed to a number from 0 to 1. */
function seeded(seed) {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}

async function soak({ calls, seed }) {
  const perRound = Math.min(MAX_ROUND, Math.ceil(calls / MIN_ROUNDS));
  const totals = {};
  const heaps = [];
  const start = performance.now();
  let rounds = 0;
  for (let left = calls; left > 0; left -= perRound) {
    const transport = rounds++ % 2 === 0 ? "shared" : "message";
    if (process.stderr.isTTY) process.stderr.write(`${calls - left} of ${calls}\r`);
    const { counts, heap } = await runRound(Math.min(left, perRound), transport, seeded(seed * 1_000_003 + rounds));
    heaps.push(heap);
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
  }
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`${calls} calls in ${rounds} pools, seed ${seed}, ${seconds} s`);
  for (const [name, count] of Object.entries(totals)) console.log(`${name.padEnd(16)}${String(count).padStart(10)}`);
  const [early, late] = [heaps.slice(0, MIN_ROUNDS / 2), heaps.slice(-MIN_ROUNDS / 2)].map((some) => Math.min(...some));
  const inMiB = (bytes) => (bytes / 2 ** 20).toFixed(1);
  console.log(
    `The heap, with a pool open, had ${inMiB(early)} MiB at first, ${inMiB(late)} at last, and ${inMiB(Math.max(...heaps))} at most.`,
  );
  if (late - early > FLAT_BYTES) throw new Error("Memory has grown.");
  console.log("Every call settled once and ran at most once, with the right result, in its key's order.");
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(2);
}
await soak(options);

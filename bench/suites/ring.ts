import { RingBuffer } from "ringbuf.js";
import { measure, type Variant, type Workload } from "../../src/lab/measure/index.ts";
import { Ring } from "../../src/shared/index.ts";
import { budget, type Case, type Suite, toFindings } from "./cases.ts";

/** Blocks in one run, so that awaiting the run adds next to nothing. */
const BLOCKS = 200;

/** Each returns the last block that it read. They share no loop, so that neither makes the other's calls polymorphic. */
function contenders(length: number, capacity: number): Variant<Float32Array>[] {
  const ours = new Ring(Float32Array, capacity);
  const theirs = new RingBuffer(RingBuffer.getStorageForCapacity(capacity, Float32Array), Float32Array);
  const targets = [new Float32Array(length), new Float32Array(length)];
  return [
    {
      name: "Stretto",
      run(block) {
        let moved = 0;
        for (let i = 0; i < BLOCKS; i++) moved += ours.write(block) + ours.read(targets[0]);
        return moved === 2 * BLOCKS * length && targets[0];
      },
    },
    {
      name: "ringbuf.js",
      run(block) {
        let moved = 0;
        for (let i = 0; i < BLOCKS; i++) moved += theirs.push(block) + theirs.pop(targets[1]);
        return moved === 2 * BLOCKS * length && targets[1];
      },
    },
  ];
}

function blocksOf(length: number): Workload<Float32Array> {
  let sample = 0;
  return {
    operations: BLOCKS,
    next: () => Float32Array.from({ length }, () => Math.sin(sample++)),
    check(block, copy) {
      if (!(copy instanceof Float32Array && block.every((value, i) => value === copy[i]))) {
        throw new Error("A block came out changed.");
      }
    },
  };
}

function ringCase(length: number, capacity: number): Case {
  return {
    name: `${length.toLocaleString("en")} floats, ring of ${capacity.toLocaleString("en")}`,
    async measure(context) {
      const measured = await measure(contenders(length, capacity), blocksOf(length), budget(context, 1000));
      return toFindings(measured, { "ringbuf.js": 1 });
    },
  };
}

/** The `Ring` of `stretto/shared`. A second of audio is no multiple of a block, so there blocks fall anywhere. */
export const ring: Suite = {
  name: "ring",
  about: "write a block and read it back, on one thread",
  cases: [ringCase(128, 4096), ringCase(128, 44_100), ringCase(4096, 16_384), ringCase(4096, 44_100)],
};

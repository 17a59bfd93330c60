/** Tests wait for browsers and child processes for part of their time, so this many keep two cores busy. */
const LANES = 3;

/** Runs async functions, a few at a time. Each starts, in order, as soon as a lane is free. */
export async function runInLanes(tasks) {
  const queue = [...tasks];
  const lane = async () => {
    while (queue.length > 0) await queue.shift()();
  };
  await Promise.all(Array.from({ length: LANES }, lane));
}

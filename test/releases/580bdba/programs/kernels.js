// Each export calls `tick` as it starts, then works for long enough to reach many points of suspension.

export function loop(tick, n) {
  "use preempt";
  tick();
  let sum = 0;
  for (let i = 1; i <= n; i++) sum += i;
  return sum;
}

function fibonacci(n) {
  "use preempt";
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

export function recursion(tick) {
  "use preempt";
  tick();
  return fibonacci(24);
}

export function arrayMethods(tick, n) {
  "use preempt";
  tick();
  const numbers = Array.from({ length: n }, (_, i) => (i * 7919) % n);
  const sorted = numbers
    .filter((x) => x % 3 !== 0)
    .map((x) => x * 2)
    .sort((a, b) => b - a);
  return [sorted[0], sorted.reduce((sum, x) => sum + x, 0), sorted.findIndex((x) => x < 100)];
}

export function iteration(tick, n) {
  "use preempt";
  tick();
  const counts = new Map();
  for (const digit of "0123456789".repeat(n / 10)) counts.set(digit, (counts.get(digit) ?? 0) + 1);
  let total = 0;
  for (const [digit, count] of counts) total += Number(digit) * count;
  return total;
}

class Tally {
  #sum = 0;

  add(n) {
    "use preempt";
    for (let i = 0; i < n; i++) this.#sum += i % 7;
    return this.#sum;
  }
}

export function methods(tick, n) {
  "use preempt";
  tick();
  return new Tally().add?.(n);
}

export async function awaiting(tick, n, done) {
  "use preempt";
  const start = await Promise.resolve(5);
  const sum = start + loop(tick, n);
  done?.();
  return sum;
}

export function cleanUp(tick, n, _done, log = []) {
  "use preempt";
  try {
    throw new RangeError(String(loop(tick, n)));
  } catch (error) {
    log.push("catch");
    return error.message;
  } finally {
    log.push("finally");
  }
}

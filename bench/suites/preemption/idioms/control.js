// Idioms of loops, recursion, errors, generators and async functions.
"use preempt";

export function loopInTryFinally({ numbers }) {
  const log = [];
  let sum = 0;
  try {
    for (let round = 0; round < 50; round++) {
      for (let i = 0; i < numbers.length; i++) sum += numbers[i] * 0.5;
    }
  } finally {
    log.push("closed");
  }
  return [sum, log];
}

export function tryCatchInLoop({ numbers }) {
  const checked = (x) => {
    if (x === 77_777) throw new RangeError("unlucky");
    return x & 7;
  };
  let sum = 0;
  for (let round = 0; round < 30; round++) {
    for (const x of numbers) {
      try {
        sum += checked(x);
      } catch {
        sum--;
      }
    }
  }
  return sum;
}

export async function loopInAsyncFunction({ numbers }) {
  const list = await Promise.resolve(numbers);
  let sum = 0;
  for (let round = 0; round < 50; round++) {
    for (let i = 0; i < list.length; i++) sum += Math.sqrt(list[i] + round);
  }
  return sum;
}

export async function awaitEachBatch({ numbers }) {
  const load = async (start) => numbers.slice(start, start + 1000);
  let sum = 0;
  for (let round = 0; round < 20; round++) {
    for (let start = 0; start < numbers.length; start += 1000) {
      for (const x of await load(start)) sum = (sum + x * round) % 1000003;
    }
  }
  return sum;
}

function* range(length) {
  for (let i = 0; i < length; i++) yield i;
}

function* squares(source) {
  for (const x of source) if (x % 3 === 0) yield (x * x) % 1009;
}

export function generatorPipeline() {
  let sum = 0;
  for (const x of squares(range(500_000))) sum += x;
  return sum;
}

function* leavesOf(node) {
  if (node.children.length === 0) yield node.value;
  for (const child of node.children) yield* leavesOf(child);
}

export function recursiveGenerator({ tree }) {
  return [...leavesOf(tree)].length;
}

function placeQueens(size, row, columns) {
  if (row === size) return 1;
  let ways = 0;
  for (let column = 0; column < size; column++) {
    if (!isSafe(columns, row, column)) continue;
    columns[row] = column;
    ways += placeQueens(size, row + 1, columns);
  }
  return ways;
}

function isSafe(columns, row, column) {
  for (let above = 0; above < row; above++) {
    if (columns[above] === column || Math.abs(columns[above] - column) === row - above) return false;
  }
  return true;
}

export function backtracking() {
  return placeQueens(10, 0, []);
}

export function editDistance({ text }) {
  const [a, b] = [text.slice(0, 1200), text.slice(2000, 3200)];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row.push(Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1)));
    }
    above = row;
  }
  return above[b.length];
}

export function closuresInLoop({ pairs }) {
  let total = 0;
  for (let round = 0; round < 50; round++) {
    for (const pair of pairs) {
      let best = 0;
      pair.forEach((x) => {
        if (x > best) best = x;
      });
      total += best;
    }
  }
  return total;
}

export async function awaitEachItem({ numbers }) {
  const lookUp = async (x) => x & 7;
  let sum = 0;
  for (const x of numbers) sum += await lookUp(x);
  return sum;
}

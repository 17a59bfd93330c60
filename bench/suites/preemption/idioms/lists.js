// Idioms of array methods.
"use preempt";

export function someOnShortLists({ pairs }) {
  let count = 0;
  for (let round = 0; round < 100; round++) {
    for (const pair of pairs) if (pair.some((x) => x > 900 + round)) count++;
  }
  return count;
}

export function everyOnShortLists({ people }) {
  let count = 0;
  for (let round = 0; round < 30; round++) {
    for (let i = 0; i < people.length; i++) if (people[i].scores.every((score) => score >= round)) count++;
  }
  return count;
}

export function findInShortLists({ people }) {
  let sum = 0;
  for (let round = 0; round < 20; round++) {
    for (const { scores } of people) sum += scores.find((x) => x % 7 === round % 7) ?? scores.findIndex((x) => x > 50);
  }
  return sum;
}

export function filterMapReduce({ numbers }) {
  let total = 0;
  for (let round = 0; round < 10; round++) {
    total += numbers
      .filter((x) => x % 3 !== 0)
      .map((x) => x * 2 + round)
      .reduce((sum, x) => (sum + x) % 1000003, 0);
  }
  return total;
}

export function sortNumbers({ numbers }) {
  return numbers.slice(0, 50_000).sort((a, b) => a - b);
}

export function sortRecords({ people }) {
  const sorted = [...people].sort((a, b) => a.age - b.age || (a.name === b.name ? 0 : a.name < b.name ? -1 : 1));
  return sorted.map(({ id }) => id);
}

export function sortShortLists({ people }) {
  let sum = 0;
  for (const { scores } of people) sum += scores.slice().sort((a, b) => b - a)[0];
  return sum;
}

export function walkWithForEach({ tree }) {
  const weigh = (node) => {
    let sum = node.value;
    node.children.forEach((child) => {
      sum += weigh(child);
    });
    return sum;
  };
  let total = 0;
  for (let round = 0; round < 20; round++) total += weigh(tree);
  return total;
}

export function groupWithReduce({ people }) {
  let groups;
  for (let round = 0; round < 20; round++) {
    groups = people.reduce((all, person) => {
      all[person.city] ??= [];
      all[person.city].push(person.id);
      return all;
    }, {});
  }
  return Object.entries(groups).map(([city, ids]) => `${city}: ${ids.length}`);
}

export function gridWithArrayFrom() {
  const grid = Array.from({ length: 500 }, (_, y) => Array.from({ length: 400 }, (_, x) => (x * y) % 13));
  return grid.flatMap((row) => row.filter((cell) => cell === 12)).length;
}

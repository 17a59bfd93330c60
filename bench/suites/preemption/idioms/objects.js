// Idioms of classes, closures and collections.
"use preempt";

class Vector {
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
  add(other) {
    return new Vector(this.x + other.x, this.y + other.y, this.z + other.z);
  }
  scale(factor) {
    return new Vector(this.x * factor, this.y * factor, this.z * factor);
  }
  dot(other) {
    return this.x * other.x + this.y * other.y + this.z * other.z;
  }
  length() {
    return Math.sqrt(this.dot(this));
  }
  normalize() {
    return this.scale(1 / this.length());
  }
}

export function vectorMethods() {
  const drift = new Vector(0.25, -0.5, 0.125);
  let position = new Vector(1.5, 2.5, 3.5);
  let travelled = 0;
  for (let step = 0; step < 300_000; step++) {
    const velocity = position.normalize().add(drift).scale(0.01);
    position = position.add(velocity);
    travelled += velocity.length();
  }
  return travelled;
}

class Shape {
  cost(price) {
    return this.area() * price;
  }
}

class Square extends Shape {
  constructor(side) {
    super();
    this.side = side;
  }
  area() {
    return this.side * this.side;
  }
}

class Circle extends Shape {
  constructor(radius) {
    super();
    this.radius = radius;
  }
  area() {
    return Math.PI * this.radius * this.radius;
  }
}

export function polymorphicMethods({ pairs }) {
  const shapes = pairs.map(([a, b]) => (a > b ? new Square(a) : new Circle(b)));
  let total = 0;
  for (let price = 0; price < 100; price++) for (const shape of shapes) total += shape.cost(price);
  return total;
}

class MinHeap {
  #items = [];
  get size() {
    return this.#items.length;
  }
  push(value) {
    let at = this.#items.push(value) - 1;
    while (at > 0 && this.#items[(at - 1) >> 1] > value) {
      this.#swap(at, (at - 1) >> 1);
      at = (at - 1) >> 1;
    }
  }
  pop() {
    const items = this.#items;
    this.#swap(0, items.length - 1);
    const least = items.pop();
    for (let at = 0, child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1] < items[child]) child++;
      if (items[at] <= items[child]) break;
      this.#swap(at, child);
    }
    return least;
  }
  #swap(i, j) {
    const item = this.#items[i];
    this.#items[i] = this.#items[j];
    this.#items[j] = item;
  }
}

export function heapWithPrivateMethods({ numbers }) {
  const heap = new MinHeap();
  for (const x of numbers) heap.push(x);
  let hash = 0;
  while (heap.size > 0) hash = (hash * 31 + heap.pop()) % 1000003;
  return hash;
}

export function breadthFirstSearch({ numbers }) {
  const size = numbers.length;
  const distances = new Map([[0, 0]]);
  const queue = [0];
  for (const node of queue) {
    for (const next of [numbers[node] % size, (node * 2 + 1) % size]) {
      if (distances.has(next)) continue;
      distances.set(next, distances.get(node) + 1);
      queue.push(next);
    }
  }
  return distances.size;
}

export function iterateMap({ people }) {
  const ages = new Map(people.map(({ id, age }) => [id, age]));
  let sum = 0;
  for (let round = 0; round < 20; round++) {
    for (const [id, age] of ages) sum += id & age;
    ages.forEach((age) => {
      sum += age;
    });
  }
  return sum;
}

function clone(value) {
  if (Array.isArray(value)) return value.map(clone);
  if (typeof value !== "object" || value === null) return value;
  const copy = {};
  for (const key in value) copy[key] = clone(value[key]);
  return copy;
}

export function deepClone({ people }) {
  return clone(people);
}

class Emitter {
  listeners = [];
  on(listener) {
    this.listeners.push(listener);
  }
  emit(...args) {
    for (const listener of this.listeners) listener(...args);
  }
}

class Tally {
  total = 0;
  constructor(emitter) {
    emitter.on(this.count.bind(this));
  }
  count(...amounts) {
    for (const amount of amounts) this.total += amount & 15;
  }
}

export function boundListeners({ numbers }) {
  const emitter = new Emitter();
  const tallies = [new Tally(emitter), new Tally(emitter)];
  for (const x of numbers) emitter.emit(x, 1);
  return tallies.map(({ total }) => total);
}

export function composedFunctions({ numbers }) {
  const pipe =
    (...steps) =>
    (input) =>
      steps.reduce((value, step) => step(value), input);
  const add = (n) => (x) => x + n;
  const convert = pipe(add(3), (x) => x * 2, add(-1));
  let sum = 0;
  for (let round = 0; round < 5; round++) for (const x of numbers) sum += convert(x) & 255;
  return sum;
}

export function immutableUpdates({ people }) {
  const update = (state, { age, city }) => ({
    ...state,
    count: state.count + 1,
    oldest: Math.max(state.oldest, age),
    city,
  });
  let state = { count: 0, oldest: 0, city: "" };
  for (let round = 0; round < 10; round++) for (const person of people) state = update(state, person);
  return state;
}

const { currentJob, expose } = require("stretto");

expose({
  add: (a, b) => a + b,
  echo: (value) => value,
  apply: (callback, value) => callback(value),
  never: () => new Promise(() => {}),
  remaining: () => currentJob().remaining(),
  write: (ring, numbers) => ring.write(Int32Array.from(numbers)),
  fail() {
    throw new RangeError("too far");
  },
  crash: () => new Promise(() => setTimeout(() => null.field)),
  *upTo(end) {
    for (let n = 0; n < end; n++) yield n;
  },
});

import { currentJob, expose, remote } from "stretto";

let count = 0;

const link = expose({
  add: (a, b) => a + b,
  echo: (value) => value,
  count: () => ++count,
  todos: remote({ add: (text) => `added ${text}` }),
  askBack: () => link.call.who(),
  never: () => new Promise(() => {}),
  remaining: () => currentJob().remaining(),
  *upTo(end) {
    for (let n = 0; n < end; n++) yield n;
  },
  leave: () => new Promise(() => self.close()),
});

import { callsTo, expose } from "stretto";

const link = expose({
  run() {
    const counter = link.sync.getCounter();
    const { sync, syncWith } = callsTo(counter);
    return [link.sync.counter.add(1), sync.add(2), syncWith({ timeout: 5000 }).add(3), link.sync.is(counter)];
  },
});

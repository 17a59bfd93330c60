// Makes two links and ends them, and reports this thread's hooks before, between and after.
import { connect } from "stretto";
import { env, listen, parent } from "../../harness/kit.js";

const { close } = globalThis;
const hooks = () => ({
  closeIsOriginal: globalThis.close === close,
  listeners: env.node ? ["exit", "uncaughtExceptionMonitor"].map((type) => process.listenerCount(type)) : [],
});

async function report() {
  const before = hooks();
  const { port1, port2 } = new MessageChannel();
  const ends = [connect(port1, env.options), connect(port2, env.options)];
  await Promise.all(ends.map((end) => end.ready));
  const during = hooks();
  await Promise.all([ends[0].close(), ends[1].closed]);
  parent.postMessage({ before, during, after: hooks() });
}

listen(parent, () => {});
// Node has a listener of its own for as long as a module is loading.
setTimeout(report);

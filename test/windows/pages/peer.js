// A frame or a popup. It links to the window that made it, and to whatever that asks for.
import { connect, remote, windowEndpoint } from "stretto";
import { addFrame, localValue, query, sharedWorker } from "./kit.js";

const api = {
  add: (a, b) => a + b,
  echo: (value) => value,
  localValue,
  never: () => new Promise(() => {}),
  counter: () =>
    remote({
      count: 0,
      next() {
        return ++this.count;
      },
    }),
  askBack: () => link.call.who(),
  navigate: (url) => void setTimeout(() => location.replace(url)),
  /** Does on purpose what Firefox does now and then. There, both could happen, and cost both goodbyes. */
  failFirstGoodbye() {
    const { postMessage } = MessagePort.prototype;
    let hasFailed = "mozInnerScreenX" in window;
    MessagePort.prototype.postMessage = function (...args) {
      if (hasFailed || window.event?.type !== "pagehide") postMessage.apply(this, args);
      else hasFailed = true;
    };
  },
  addFrame: (src) => void addFrame(src),
  async watch(name) {
    const served = connect(sharedWorker(name));
    await served.call.watch(() => {});
    addEventListener("pagehide", () => served.notify.note("last words"));
  },
  serve: (port) => void connect(port, { expose: api }),
};

const maker = query.has("top") ? top : (opener ?? parent);
const start = (name) => connect(windowEndpoint(maker, { origin: query.get("origin"), name }), { expose: api });
if (query.has("second")) start("second");
let link;
function keepLinked() {
  link = start();
  if (query.has("relink")) link.closed.then(keepLinked);
}
keepLinked();

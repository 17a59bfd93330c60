import { currentLink, onRelease, serve } from "stretto";
import { localValue, query, sleep } from "./kit.js";

const listeners = new Set();
const links = [];
const log = [];

const api = {
  add: (a, b) => a + b,
  echo: (value) => value,
  localValue,
  never: () => new Promise(() => {}),
  note: (text) => void log.push(text),
  whoAmI: () => links.indexOf(currentLink()),
  askBack: () => currentLink().call.who(),
  watch(listener) {
    listeners.add(listener);
    onRelease(listener, () => listeners.delete(listener));
  },
  state: () => ({ listeners: listeners.size, log }),
  close: () => close(),
};

function start() {
  const onConnect = (link) => {
    links.push(link);
    link.closed.then(() => log.push(`closed ${links.indexOf(link)}`));
  };
  serve(api, { onConnect });
}

if (query.has("late")) sleep(150).then(start);
else start();

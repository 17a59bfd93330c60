// Greets as an end of another protocol version does.
import { listen, parent } from "../../harness/kit.js";

listen(parent, () => {});
parent.postMessage({ "@stretto": { version: 1, step: 0, time: 0 } });

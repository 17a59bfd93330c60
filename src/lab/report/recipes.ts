// How to use each method that the advice can name. The code encodes a payload as the lab did when it timed the method,
// and test/report/recipes.test.js runs all of it.
import type { PayloadSpec } from "../payloads/spec.ts";

/** A method, explained to someone who is about to use it. */
export interface Recipe {
  sentence: string;
  link: { text: string; href: string };
  /** Code by file name. main.js exports `roundTrip(value)`, and worker.js sends the value back. */
  files: Record<string, string>;
}

const mdn = (text: string, path: string): Recipe["link"] => ({
  text: `MDN: ${text}`,
  href: `https://developer.mozilla.org/docs/Web/${path}`,
});

const HEADERS = mdn("the two headers that shared memory needs", "API/Window/crossOriginIsolated");
const START = 'const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });';
const BYTES = 'import { fromBytes, toBytes } from "./bytes.js";';
const MEMORY = 'import { read, write } from "./bytes.js";';

/** The expressions that turn a `value` of each kind into `bytes`, and back. Any other kind goes as JSON. */
const CODECS: Record<string, [toBytes: string, fromBytes: string]> = {
  json: ["new TextEncoder().encode(JSON.stringify(value))", "JSON.parse(new TextDecoder().decode(bytes))"],
  string: ["new TextEncoder().encode(value)", "new TextDecoder().decode(bytes)"],
  buffer: ["new Uint8Array(value)", "bytes.buffer"],
  "float64-array": ["new Uint8Array(value.buffer)", "new Float64Array(bytes.buffer)"],
  "float-array": [
    "new Uint8Array(new Float64Array(value).buffer)",
    `{
  const floats = new Float64Array(bytes.buffer);
  const numbers = new Array(floats.length);
  for (let i = 0; i < floats.length; i++) numbers[i] = floats[i];
  return numbers;
}`,
  ],
};

/**
 * Both ends of a method that posts messages. `send` posts `value`, and `read` gets it back from a message's `data`.
 * `head` opens both files, and `setUp` has more lines for each.
 */
function byMessage(send: (port: string) => string, read: string, head = "", setUp = ["", ""]): Recipe["files"] {
  return {
    "main.js": `${head}${START}${setUp[0]}
// One call at a time.
export const roundTrip = (value) => new Promise((resolve) => {
  worker.onmessage = ({ data }) => resolve(${read});
  ${send("worker")};
});`,
    "worker.js": `${head}${setUp[1]}self.onmessage = ({ data }) => {
  const value = ${read}; // Your work goes here.
  ${send("self")};
};`,
  };
}

const SHARE = `
const memory = new SharedArrayBuffer(16 * 2 ** 20); // Room for your largest value.
worker.postMessage(memory);`;
const RECEIVE = "const { data: memory } = await new Promise((resolve) => (self.onmessage = resolve));\n";

const BY_ATOMICS = {
  "main.js": `${MEMORY}
${START}${SHARE}
// Word 0 is 1 while it is the worker's turn. Word 1 is the length of the value.
const words = new Int32Array(memory, 0, 2);
// One call at a time.
export async function roundTrip(value) {
  words[1] = write(memory, value);
  Atomics.store(words, 0, 1);
  Atomics.notify(words, 0);
  while (Atomics.load(words, 0) === 1) await Atomics.waitAsync(words, 0, 1).value;
  return read(memory, words[1]);
}`,
  "worker.js": `${MEMORY}
${RECEIVE}const words = new Int32Array(memory, 0, 2);
for (;;) {
  while (Atomics.load(words, 0) === 0) Atomics.wait(words, 0, 0);
  const value = read(memory, words[1]); // Your work goes here.
  words[1] = write(memory, value);
  Atomics.store(words, 0, 0);
  Atomics.notify(words, 0);
}`,
};

function byLink(options: string): Recipe["files"] {
  return {
    "main.js": `import { connect } from "stretto";
${START}
const link = connect(worker${options});
export const roundTrip = (value) => link.call.work(value);`,
    "worker.js": `import { expose } from "stretto";
expose({ work: (value) => value }${options}); // Your work goes here.`,
  };
}

/** The recipe for a method, by its name in plans, and a kind of payload. A newer release's method has none. */
export function recipeOf(method: string, kind: PayloadSpec["kind"] = "json"): Recipe | undefined {
  const [toBytes, fromBytes] = CODECS[kind] ?? CODECS.json;
  const codec = `export const toBytes = (value) => ${toBytes};\nexport const fromBytes = (bytes) => ${fromBytes};`;
  const inMemory = `${codec}
// The value lies from byte 8 on.
export const read = (memory, length) => fromBytes(new Uint8Array(memory, 8, length).slice());
export function write(memory, value) {
  const bytes = toBytes(value);
  new Uint8Array(memory, 8).set(bytes);
  return bytes.length;
}`;
  switch (method) {
    case "postMessage":
      return {
        sentence: "Post the value as it is, and the browser copies it. It needs no library and no headers.",
        link: mdn("what postMessage can copy", "API/Web_Workers_API/Structured_clone_algorithm"),
        files: byMessage((port) => `${port}.postMessage(value)`, "data"),
      };
    case "json":
      return {
        sentence:
          "Post the value as JSON text, and parse it on arrival. A Date, Map or Infinity does not survive that.",
        link: mdn("what JSON.stringify keeps", "JavaScript/Reference/Global_Objects/JSON/stringify"),
        files: byMessage((port) => `${port}.postMessage(JSON.stringify(value))`, "JSON.parse(data)"),
      };
    case "transfer": {
      const send = (port: string): string =>
        `const bytes = toBytes(value);\n  ${port}.postMessage(bytes, [bytes.buffer])`;
      return {
        sentence: "Hand the value's bytes to the other thread with no copy. The sender can no longer use that buffer.",
        link: mdn("transferable objects", "API/Web_Workers_API/Transferable_objects"),
        files: { ...byMessage(send, "fromBytes(data)", `${BYTES}\n`), "bytes.js": codec },
      };
    }
    case "sharedSignal": {
      const send = (port: string): string => `${port}.postMessage(write(memory, value))`;
      return {
        sentence:
          "Write the value into shared memory, and post only its length. The page must be cross-origin isolated.",
        link: HEADERS,
        files: { ...byMessage(send, "read(memory, data)", `${MEMORY}\n`, [SHARE, RECEIVE]), "bytes.js": inMemory },
      };
    }
    case "atomics":
      return {
        sentence:
          "Write the value into shared memory, and wake a worker that blocks on it and so hears no messages. The page must be cross-origin isolated.",
        link: mdn("Atomics.waitAsync", "JavaScript/Reference/Global_Objects/Atomics/waitAsync"),
        files: { ...BY_ATOMICS, "bytes.js": inMemory },
      };
    case "stretto":
      return {
        sentence:
          "Call the worker's functions through a Stretto link, which uses shared memory where the page is cross-origin isolated. Its manual is docs/links.md.",
        link: HEADERS,
        files: byLink(""),
      };
    case "strettoMessage":
      return {
        sentence:
          "Call the worker's functions through a Stretto link that is held to messages, and needs no headers. Its manual is docs/links.md.",
        link: mdn("using web workers", "API/Web_Workers_API/Using_web_workers"),
        files: byLink(', { transport: "message" }'),
      };
    default:
      return undefined;
  }
}

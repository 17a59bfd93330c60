// A program whose worker prints numbered lines to stdout and stderr. Its argument is a scenario as JSON: see output.test.js.
import { once } from "node:events";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { connect, createPool, expose } from "stretto";

const scenario = isMainThread ? JSON.parse(process.argv[2]) : workerData;
const { lines = 20, way = "call", method = "print", ending, transport, pool, nested, captured, early } = scenario;

const spawn = (workerData, options) => new Worker(new URL(import.meta.url), { workerData, ...options });

function print() {
  for (let line = 0; line < lines; line++) {
    console.log(`out ${line}`);
    console.error(`err ${line}`);
  }
}

function serve() {
  if (nested) {
    const inner = connect(spawn({ ...scenario, nested: undefined }), { transport });
    return expose({ print: () => inner[nested].print() });
  }
  if (early) print();
  const link = expose({
    print,
    nothing() {},
    printAtClose: () => void link.closed.then(print).then(() => process.exit()),
    printAndHang() {
      print();
      link.notify.printed();
      for (;;);
    },
    printForEver() {
      link.notify.printed();
      for (;;) print();
    },
    printCorked() {
      process.stdout.write("");
      process.stdout.cork();
      print();
      process.stdout.uncork();
    },
    async pipe() {
      for (const [stream, word] of [
        [process.stdout, "out"],
        [process.stderr, "err"],
      ]) {
        await pipeline(Readable.from(Array.from({ length: lines }, (_, line) => `${word} ${line}\n`)), stream, {
          end: false,
        });
      }
    },
    /** How many small writes the stream takes before it says that it is full. */
    fill() {
      let writes = 1;
      while (process.stdout.write("x".repeat(100)) && writes < 10_000) writes++;
      return writes;
    },
  });
}

async function main() {
  let worker;
  let printed;
  const hasPrinted = new Promise((resolve) => (printed = resolve));
  const start = () => (worker = spawn(scenario, captured && { stdout: true, stderr: true }));
  const sizes = ending === "retire" ? { size: 1, minSize: 0, idleTimeout: 1 } : { size: 1 };
  const options = { transport, expose: { printed } };
  const target = pool ? createPool(start, { ...sizes, ...options }) : connect(start(), options);
  if (captured === "read") {
    worker.stdout.on("data", (chunk) => process.stdout.write(chunk));
    worker.stderr.on("data", (chunk) => process.stderr.write(chunk));
  }
  const result = target[way][method]();
  if (method === "printAndHang" || method === "printForEver") await Promise.race([hasPrinted, result]);
  else if (method === "fill") console.log(await result);
  else await result;

  if (ending === "close") {
    const began = performance.now();
    await target.close();
    if (performance.now() - began > 2000) throw new Error(`close() took ${performance.now() - began} ms`);
  } else if (ending === "terminate") await worker.terminate();
  else if (ending === "exit") process.exit();
  else if (ending === "retire") {
    const keepAlive = setInterval(() => {}, 1000);
    await once(worker, "exit");
    clearInterval(keepAlive);
  }
}

if (isMainThread) await main();
else serve();

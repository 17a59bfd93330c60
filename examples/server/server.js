// node examples/server/server.js [PORT]
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Worker } from "node:worker_threads";
import { createPool } from "stretto";
import { createMetrics } from "./metrics.js";
import * as plain from "./render.js";

const DEADLINE_MS = 25;
/** How long the requests under way have after SIGTERM. Kubernetes, by default, kills the process after 30 s. */
const DRAIN_MS = 20_000;

// Only the workers load the compiler, so on this thread render.js is plain JavaScript.
const execArgv = ["--import", import.meta.resolve("stretto/register")];
const spawn = () => new Worker(new URL("./worker.js", import.meta.url), { execArgv });
const pool = createPool(spawn, {
  size: 2,
  maxQueue: 100,
  onWorkerError(error) {
    console.error(error);
    metrics.workerErrors.inc({ code: error.code });
  },
});
const metrics = createMetrics(pool);

/** The page's files, by their paths, from the build. */
const TYPES = { html: "text/html", js: "text/javascript", css: "text/css" };
const inBuild = (path) => new URL(`../../dist/${path}`, import.meta.url);
const built = (path) => readFileSync(inBuild(path));
const sharedCode = readdirSync(inBuild("examples")).filter((name) => name.startsWith("chunk-"));
const FILES = new Map([
  ["/", built("examples/server/index.html")],
  ["/main.js", built("examples/server/main.js")],
  ["/style.css", built("examples/server/style.css")],
  ["/common/demo.css", built("examples/common/demo.css")],
  ["/assets/theme.css", built("lab/assets/theme.css")],
  ...sharedCode.map((name) => [`/${name}`, built(`examples/${name}`)]),
]);

/** Gives the status, type and body for a request. `signal` aborts if the client leaves. */
async function answer(target, signal) {
  if (!URL.canParse(target, "http://localhost")) return [400, "text/plain", "That is no URL."];
  const { pathname, searchParams } = new URL(target, "http://localhost");
  if (FILES.has(pathname)) return [200, TYPES[pathname.split(".")[1] ?? "html"], FILES.get(pathname)];
  if (pathname === "/metrics") return [200, "text/plain; version=0.0.4", await metrics.registry.metrics()];
  const [, mode, picture] = /^\/(plain|stretto)\/(poster|thumbnail)$/.exec(pathname) ?? [];
  if (!picture) return [404, "text/plain", "There is no such page."];
  const caption = searchParams.get("caption") ?? "";
  if (caption.length > 40 || /[\p{Cc}\uFFFE\uFFFF]/u.test(caption))
    return [400, "text/plain", "A caption has at most 40 characters, and no control characters."];

  const deadline = picture === "thumbnail" ? DEADLINE_MS : undefined;
  const renderer = mode === "plain" ? plain : pool.with({ deadline, signal });
  const stopTimer = metrics.renderSeconds.startTimer({ mode, picture });
  const svg = await renderer[picture](caption);
  stopTimer();
  return [200, "image/svg+xml", svg];
}

const underWay = new Set();

const server = createServer(async (request, response) => {
  underWay.add(response);
  response.on("close", () => underWay.delete(response));
  const client = new AbortController();
  response.on("close", () => response.writableEnded || client.abort());
  const failure = (error) => [error.code === "QUEUE_FULL" ? 503 : 500, "text/plain", error.message];
  const [status, type, body] = await answer(request.url, client.signal).catch(failure);
  response.writeHead(status, {
    "Content-Type": `${type}; charset=utf-8`,
    "Content-Length": Buffer.byteLength(body),
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:",
    "Cache-Control": "no-store",
    // While the server drains, a client must not send another request on this connection.
    ...(!server.listening && { Connection: "close" }),
  });
  // To `server.close()`, a response that has ended is idle even if a slow client has not got all of it. So it ends late.
  response.write(body, () => response.end());
});

function quit(message) {
  console.error(message);
  process.exit(1);
}

/** Takes no new connections, answers the requests under way, and ends the workers. The process then ends by itself. */
async function drain() {
  setTimeout(quit, DRAIN_MS, `Requests were still under way after ${DRAIN_MS} ms.`).unref();
  server.close();
  for (const response of underWay) await new Promise((resolve) => response.on("close", resolve));
  // `close()` leaves some connections open, such as one that a browser has made ahead of need.
  server.closeAllConnections();
  await pool.close();
}

const port = process.argv[2] ?? "0";
if (!/^\d+$/.test(port) || Number(port) > 65_535) quit(`The port must be a number up to 65535, not "${port}".`);
await pool.ready;
server.on("error", (error) => quit(error.message));
server.listen(Number(port), "127.0.0.1", () => {
  // A second SIGTERM finds no listener, and ends the process at once.
  process.once("SIGTERM", drain);
  console.log(`Open http://127.0.0.1:${server.address().port}/`);
});

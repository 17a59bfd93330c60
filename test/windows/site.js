// Serves the pages of test/windows on loopback, under two host names, and runs one of them in a browser.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launch } from "../../dist/lab/launcher/index.js";

const folder = fileURLToPath(new URL("pages", import.meta.url));

/** A name that is not loopback's own, and so is no secure context. Only Chromium is told that it leads to this server. */
export const PLAIN_HOST = "app.test";

const ARGUMENTS = {
  chromium: ["--disable-popup-blocking", "--no-proxy-server", `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`],
  firefox: [],
  webkit: ["--javascript-can-open-windows-automatically=true"],
};

const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

async function bundlePages() {
  const entryPoints = readdirSync(folder).map((name) => join(folder, name));
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", outdir: "/", write: false });
  return new Map(outputFiles.map(({ path, text }) => [basename(path, ".js"), text]));
}

/** NAME.html runs pages/NAME.js. With `isolated` in its query, a file has the headers for shared memory. */
function answer(scripts, url, response) {
  const [name, extension] = url.pathname.slice(1).split(".");
  const headers = {
    "Cross-Origin-Resource-Policy": "cross-origin",
    "Access-Control-Allow-Origin": "*",
    ...(url.searchParams.has("isolated") && ISOLATION),
  };
  if (!scripts.has(name)) response.writeHead(404).end();
  else if (extension === "js")
    response.writeHead(200, { ...headers, "Content-Type": "text/javascript" }).end(scripts.get(name));
  else {
    const page = `<!doctype html><body><script type="module" src="/${name}.js"></script>`;
    response.writeHead(200, { ...headers, "Content-Type": "text/html" }).end(page);
  }
}

/** Opens a path, and resolves with the outcome of each case that the page has run: null, or why it failed. */
export async function runCases(engine, path, host = "127.0.0.1") {
  const scripts = await bundlePages();
  const outcomes = {};
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://host");
    if (url.pathname === "/redirect") return response.writeHead(302, { Location: url.searchParams.get("to") }).end();
    if (url.pathname !== "/report") return answer(scripts, url, response);
    const { name, failure, isDone } = JSON.parse(await text(request));
    if (isDone) server.emit("done");
    else outcomes[name] = failure;
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await launch(engine, `http://${host}:${server.address().port}${path}`, { args: ARGUMENTS[engine] });
  try {
    await once(server, "done", { signal: AbortSignal.timeout(120_000) });
  } catch {
    outcomes["the page finishes"] = "It did not.";
  } finally {
    await browser.close();
    server.closeAllConnections();
    server.close();
  }
  return outcomes;
}

import { readFile } from "node:fs/promises";
import { BUILT_IN_PLANS } from "../plan/index.ts";
import { prepareStore } from "../results/store.ts";
import { assetUrl } from "../run/assets.ts";
import { bundleRoots } from "./bundles.ts";
import { type Route, startServer } from "./index.ts";
import { secureNetwork } from "./network.ts";
import { newToken, tokenGuard } from "./token.ts";
import { type UploadOptions, uploadRoute } from "./uploads.ts";

/** How to serve the lab. */
export interface LabOptions extends UploadOptions {
  /** Any free port by default. */
  port?: number;
  /** An address to serve HTTPS on, to those who have the token. By default HTTP on loopback, with no token. */
  host?: string;
}

/** A lab that is being served. */
export interface Lab {
  /** The page's addresses, with the token if there is one. */
  urls: string[];
  /** The SHA-256 fingerprint of its certificate, if it has one. */
  fingerprint?: string;
  close(): Promise<void>;
}

/** Only requests may go to other origins, since plans name them; the page asks its user before each. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "worker-src 'self'",
  "frame-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self' http: https:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'self'",
].join("; ");

/** A worker obeys the policy of its own script, so SQLite's may compile WebAssembly while no page or other worker may. */
const allowSqlite: Route = ({ response, path }) => {
  if (path !== "/examples/database/worker.js") return undefined;
  response.setHeader("Content-Security-Policy", POLICY.replace("script-src 'self'", "$& 'wasm-unsafe-eval'"));
  return undefined;
};

/** Serves each built-in plan as /NAME.json, where the thesis's links expect its five. */
const plans: Route = ({ request, path }) => {
  const plan = request.method === "GET" && BUILT_IN_PLANS.find(({ name }) => path === `/${name}.json`);
  return plan ? { type: "application/json", body: JSON.stringify(plan.entries(), undefined, 2) } : undefined;
};

/** Serves the lab's page, and stores what it uploads. */
export async function startLab(options: LabOptions): Promise<Lab> {
  prepareStore(options.out);
  const network = options.host === undefined ? undefined : await secureNetwork(options.host);
  const token = network && newToken();
  const { origin, close } = await startServer({
    port: options.port,
    network,
    headers: { "Content-Security-Policy": POLICY, "Referrer-Policy": "same-origin" },
    routes: [...(token ? [tokenGuard(token)] : []), uploadRoute(options), plans, allowSqlite],
    files: { "/index.html": await readFile(assetUrl("lab.html")) },
    roots: bundleRoots(),
  });
  if (!network) return { urls: [`${origin}/`], close };
  const urls = network.names.map((hostname) => Object.assign(new URL(`${origin}/?token=${token}`), { hostname }).href);
  return { urls, fingerprint: network.fingerprint, close };
}

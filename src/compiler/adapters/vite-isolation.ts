// The Vite plugin's option `isolation`.
import type { IncomingMessage, ServerResponse } from "node:http";

type Middleware = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

const headers = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/**
 * Vite puts `server.headers` only on what it serves itself. A framework renders pages in a middleware of its own, so
 * this one has to come before it.
 */
const addMiddleware = {
  order: "pre",
  handler({ middlewares }: { middlewares: { use(middleware: Middleware): void } }): void {
    middlewares.use((_request, response, next) => {
      for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
      next();
    });
  },
};

/** What the option adds to Vite's configuration, and to the plugin's hooks. */
export const ISOLATION: { config: object; hooks: object } = {
  config: { server: { headers }, preview: { headers } },
  hooks: { configureServer: addMiddleware, configurePreviewServer: addMiddleware },
};

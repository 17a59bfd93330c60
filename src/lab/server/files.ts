import { realpath, stat } from "node:fs/promises";
import { extname, isAbsolute, join, relative, sep } from "node:path";
import { contentType, send } from "../libraries/send.ts";
import type { Exchange, Reply, Route } from "./http.ts";

/** Nothing is cached, so nothing is revalidated. The package may lie below a folder such as `.pnpm`. */
const SEND_OPTIONS = { etag: false, lastModified: false, acceptRanges: false, dotfiles: "allow" } as const;

/** Streams a file as the response, and settles when that is over. */
function sendFile({ request, response }: Exchange, file: string): Promise<Reply> {
  return new Promise((resolve, reject) => {
    response.on("close", () => resolve({}));
    const fail = (error: Error): void => {
      if (response.headersSent) response.destroy();
      else response.removeHeader("Content-Length");
      reject(error);
    };
    send(request, encodeURIComponent(file), SEND_OPTIONS).on("error", fail).pipe(response);
  });
}

/** Serves `files` by their exact URL path, and then the directories in `roots` below their URL prefixes. */
export function fileRoute(files: Record<string, string | Uint8Array>, roots: Record<string, string>): Route {
  const mounts = Object.entries(roots)
    .map(([prefix, directory]) => ({ prefix: prefix.endsWith("/") ? prefix : `${prefix}/`, directory }))
    .sort((a, b) => b.prefix.length - a.prefix.length);

  return async (exchange): Promise<Reply | undefined> => {
    const { request, path: asked } = exchange;
    if (request.method !== "GET" && request.method !== "HEAD") return undefined;
    const path = asked.endsWith("/") ? `${asked}index.html` : asked;
    const type = contentType(extname(path)) || "application/octet-stream";
    if (Object.hasOwn(files, path)) return { type, body: files[path] };
    for (const { prefix, directory } of mounts) {
      const file = path.startsWith(prefix) && (await fileInside(directory, path.slice(prefix.length)));
      if (file) return sendFile(exchange, file);
    }
    return undefined;
  };
}

/** The real path of a regular file, if it lies inside `directory`. `send` alone would follow a symbolic link out of it. */
async function fileInside(directory: string, name: string): Promise<string | undefined> {
  try {
    const root = await realpath(directory);
    const file = await realpath(join(root, name));
    const steps = relative(root, file);
    if (steps.split(sep)[0] === ".." || isAbsolute(steps)) return undefined;
    return (await stat(file)).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

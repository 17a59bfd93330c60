// Keeps WebKit from dropping the first page that it is asked to open. The cause below is inferred from experiments
// that delay WebKit's messages, and is not confirmed in its source.
//
// WebKit moves a cross-origin isolated page to a new process once the page's headers have arrived. Its main process
// hears "a load has started" from the old process, and "move it" from the network process. On a busy machine the two
// can arrive in the wrong order. The start is then taken for a newer load, the move is cancelled, and the window stays
// blank with no error. A redirect rules that order out: the old process must ask the main one before it follows a
// redirect, and that question comes after its "a load has started".
import { type Route, type Server, startServer } from "../server/index.ts";

/** Starts a server on loopback that redirects every request to `url`. */
export function startRedirect(url: string): Promise<Server> {
  const location = new URL(url).href;
  const redirect: Route = ({ response }) => {
    response.setHeader("Location", location);
    return { status: 302 };
  };
  return startServer({ routes: [redirect], isolated: false });
}

import coincident from "coincident/worker";
import { serveBlocking } from "../../../src/lab/suites/blocking/serve.ts";

// Its docs advise `transfer: false` for speed, where nothing is transferred.
serveBlocking(
  coincident({ transfer: false }).then(({ proxy }) => ({
    name: "coincident",
    run: (element: number) => proxy.rect(element),
  })),
);

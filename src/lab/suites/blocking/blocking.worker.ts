import { serveBlocking } from "./serve.ts";

serveBlocking();

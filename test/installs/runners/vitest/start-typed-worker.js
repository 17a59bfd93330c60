import { register } from "tsx/esm/api";

register();
await import("./typed-worker.ts");

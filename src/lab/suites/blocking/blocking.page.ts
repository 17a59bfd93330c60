// A bundle of its own, which only pages load, so that Node needs no cbor-x to list the suites.
export { measureBlocking } from "./page.ts";

export { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

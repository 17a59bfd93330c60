export { renderUnicodeCompact } from "uqr";

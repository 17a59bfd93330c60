// Work for real packages. It is bundled twice: as it is, and with the packages compiled whole.
"use preempt";

import { parse } from "acorn";
import aes from "aes-js";
import { diffLines } from "diff";
import Fuse from "fuse.js";
import { marked } from "marked";
import { deflate, inflate } from "pako";
import { minify_sync } from "terser";
import { parse as parseYaml } from "yaml";

export * from "./set-aside.js";

export function compress(bytes) {
  const packed = deflate(bytes);
  return [packed, inflate(packed)];
}

export function parseProgram(source) {
  return parse(source, { ecmaVersion: "latest" });
}

export function encrypt(key, bytes) {
  return new aes.ModeOfOperation.ctr(key, new aes.Counter(1)).encrypt(bytes);
}

export function compareTexts(before, after) {
  return diffLines(before, after);
}

export function search(records, query) {
  return new Fuse(records, { keys: ["title", "author"], includeScore: true }).search(query);
}

export function minifyProgram(source) {
  return minify_sync(source).code;
}

export function renderMarkdown(text) {
  return marked.parse(text);
}

export function readYaml(text) {
  return parseYaml(text);
}

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { staleCopies } from "./copies.js";
import { PAGES, readPage } from "./markdown.js";
import { createProject, write } from "./snippets.js";

test("every block that is copied from an app is equal to the app's files", () => {
  assert.deepEqual(
    PAGES.flatMap((path) => staleCopies(path)),
    [],
  );
});

test("the page on frameworks has no code but such copies, and commands", () => {
  const { blocks } = readPage("docs/frameworks.md");
  assert.notEqual(blocks.length, 0);
  assert.deepEqual(
    blocks.filter(({ language, from }) => language !== "sh" && !from?.startsWith("test/installs/")),
    [],
  );
});

const PAGE = `~~~js from=app
// same.cjs
one();

// src/changed.tsx
old();

// gone.js
~~~

~~~json from=app/same.json
{}
~~~

~~~json from=app/same.json
[]
~~~
`;

test("a copy that differs is found, at its page and line", (t) => {
  const root = createProject(t);
  const files = { "same.cjs": "one();\n", "src/changed.tsx": "newer();\n", "same.json": "{}\n" };
  for (const [name, text] of Object.entries(files)) write(join(root, "app", name), text);
  write(join(root, "page.md"), PAGE);
  assert.deepEqual(staleCopies("page.md", root), [
    "page.md:5: app/src/changed.tsx differs",
    "page.md:8: app/gone.js is no file",
    "page.md:16: app/same.json differs",
  ]);
});

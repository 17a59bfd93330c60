// The installed declarations, in each kind of project, with `skipLibCheck` off.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addFixture, node, tool } from "./kit.js";

const NODE_TYPES = { types: ["node"], typeRoots: [tool("@types")] };
const RESOLUTIONS = { nodenext: "nodenext", bundler: "esnext" };

/** Only a project that names Node's types has them: none are installed in or above its folder. */
const PROJECTS = {
  "Node without the DOM library": { files: ["runtime.ts", "tools.ts", "node.ts"], lib: ["es2022"], ...NODE_TYPES },
  "a page without Node's types": { files: ["runtime.ts", "tools.ts", "web.ts"], lib: ["es2022", "dom"] },
  "a worker without Node's types": { files: ["runtime.ts", "web.ts"], lib: ["es2022", "webworker"] },
  "the newest libraries and Node's types": { files: ["runtime.ts", "web.ts"], lib: ["esnext", "dom"], ...NODE_TYPES },
};

export function testTypes(project) {
  const folder = addFixture(project, "types");
  const check = ({ files, ...options }) => {
    const compilerOptions = { noEmit: true, strict: true, target: "es2022", types: [], ...options };
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ files, compilerOptions }));
    return node(folder, tool("typescript/bin/tsc"));
  };

  for (const [moduleResolution, module] of Object.entries(RESOLUTIONS)) {
    for (const [name, settings] of Object.entries(PROJECTS)) {
      test(`the types hold under ${moduleResolution}, in ${name}`, () =>
        check({ ...settings, module, moduleResolution, skipLibCheck: false, exactOptionalPropertyTypes: true }));
    }
  }

  test("the types hold under node16, in a CommonJS file, and are those of the ES module", () => {
    cpSync(join(folder, "runtime.ts"), join(folder, "runtime-copy.cts"));
    const files = ["runtime-copy.cts", "required.cts", "imported.ts"];
    return check({ files, module: "node16", lib: ["es2022", "dom"], skipLibCheck: false });
  });

  test("each plugin has the type that its tool asks for", () => {
    const paths = { vite: ["vite/dist/node/index.d.ts"], rollup: ["rollup/dist/rollup.d.ts"] };
    Object.assign(paths, { esbuild: ["esbuild/lib/main.d.ts"], webpack: ["webpack/types.d.ts"] });
    for (const list of Object.values(paths)) list[0] = tool(list[0]);
    return check({ files: ["plugins.ts"], module: "nodenext", skipLibCheck: true, paths, ...NODE_TYPES });
  });
}

import type { Way } from "./trial/protocol.ts";

/** The name of each way. */
export const WAY = {
  postMessage: "postMessage",
  stretto: "Stretto",
  message: "Stretto (message)",
  comlink: "comlink",
} as const;

/** The way whose two modules are STEM.page.js and STEM.worker.js in a folder. */
export function wayAt(name: string, folder: URL, stem: string): Way {
  return { name, main: new URL(`${stem}.page.js`, folder).href, worker: new URL(`${stem}.worker.js`, folder).href };
}

/** The ways in the folder of trials. An installed package has comlink only inside its bundles, and so not in Node. */
export function waysIn(folder: URL): Way[] {
  const comlink = wayAt(WAY.comlink, folder, "comlink-way");
  const hasComlink = globalThis.process?.getBuiltinModule("node:fs").existsSync(new URL(comlink.main)) ?? true;
  return [
    wayAt(WAY.postMessage, folder, "post-message-way"),
    wayAt(WAY.stretto, folder, "stretto-way"),
    { ...wayAt(WAY.message, folder, "stretto-way"), transport: "message" },
    ...(hasComlink ? [comlink] : []),
  ];
}

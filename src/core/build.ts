/**
 * False in the bundles that the `browser` condition selects, so the code that it guards is dropped from them. An app
 * that was bundled for a browser may still be run in Node. So guard only code that a link works without: what only a
 * server needs, and short cuts.
 */
export const FOR_SERVERS: boolean = true;

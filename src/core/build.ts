/**
 * False in the bundles that the `browser` condition selects, which drops the code behind it. That must be code that a
 * link works without, as only a server needs it or it is only a short cut: an app that was bundled for a browser may still be run in Node.
 */
export const FOR_SERVERS: boolean = true;

/**
 * False in the bundles that the `browser` condition selects, which drops the code behind it. That must be code that only
 * a server needs, and that a link works without: an app that was bundled for a browser may still be run in Node.
 */
export const FOR_SERVERS: boolean = true;

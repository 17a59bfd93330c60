// Vue, Svelte and Astro components are not compiled. A mark in one gets a warning, or it would silently do nothing.

const COMPONENT = /\.(vue|svelte|astro)$/;

/** A script element, or the code at the top of an Astro component. */
const SCRIPTS = /<script\b.*?<\/script>|^\s*---.*?\n---/gs;

/** The directive where a statement starts, or the tag in a doc comment. */
const MARK = /(?<=(?:^|[{;>])[ \t]*)["']use preempt["']|(?<=\*\s*)@preempt\b/m;

/** The warning for a module that is a component with a mark in it. Those in installed packages are not the user's. */
export function componentWarning(source: string, id: string): string | undefined {
  if (!COMPONENT.test(id) || id.includes("/node_modules/")) return undefined;
  for (const { 0: script, index } of source.matchAll(SCRIPTS)) {
    const offset = script.search(MARK);
    if (offset < 0) continue;
    const line = source.slice(0, index + offset).split("\n").length;
    return `${id}:${line}: This mark has no effect: components are not compiled. Move the code to a .js or .ts file.`;
  }
  return undefined;
}

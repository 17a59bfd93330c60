// What the tests of the demos share.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const MODES = ["plain", "stretto"];

/** A TypeScript file below examples/, as a module that Stretto's compiler has not seen. */
export async function importExample(path) {
  const entryPoints = [fileURLToPath(new URL(`../../examples/${path}`, import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** Moves the page's switch. */
export const choose = (page, mode) => page.check(`#mode [value=${mode}]`);

/** Moves the switch, and gives the text of some figures as it is straight afterwards, before any other task. */
export const figuresAfterSwitch = (page, ids) =>
  page.evaluate((ids) => {
    document.querySelector("#mode input:not(:checked)").click();
    return ids.map((id) => document.getElementById(id).textContent);
  }, ids);

/** Waits until an element shows a text. */
export const shows = (page, id, hasText) => page.locator(`#${id}`, { hasText }).waitFor();

/** Checks that the page names each figure that it marks as one to watch, and says where Stretto is slower. */
export async function checkGuide(page) {
  const guide = (await page.innerText("#watch")).replaceAll(/\s+/g, " ");
  const labels = await page.locator(".watch dt").allTextContents();
  assert.notEqual(labels.length, 0);
  for (const label of labels) assert.ok(guide.includes(`“${label.split(/,| \(/)[0]}”`), label);
  if (await page.isVisible("#mode")) assert.match(await page.innerText("#slower"), /^Where Stretto is slower\. \S/);
}

/** The number that a figure starts with. */
export const figure = async (page, id) => Number.parseFloat(await page.textContent(`#${id}`));

/** Waits until a figure is above `least`. */
export const above = (page, id, least) =>
  page.waitForFunction(
    ([id, least]) => Number.parseFloat(document.getElementById(id).textContent) > least,
    [id, least],
  );

/** Serves a context's pages without the headers that turn shared memory on. */
export const dropIsolation = (context) =>
  context.route("**/examples/*/", async (route) => {
    const response = await route.fetch();
    const headers = Object.entries(response.headers()).filter(([name]) => !name.startsWith("cross-origin-"));
    await route.fulfill({ response, headers: Object.fromEntries(headers) });
  });

// Frames and shared workers. These run in browsers, on mocha, in a page that may embed another origin.
import { expose, windowEndpoint, wrap } from "/base/dist/esm/comlink.mjs";
import { codeOf } from "./fixtures/kit.js";

/** The same server, by its other name. */
const OTHER_ORIGIN = location.origin.replace("127.0.0.1", "localhost");

const loaded = (frame) => new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));

function addFrame(origin, search = "") {
  const src = `${origin}${new URL("fixtures/frame.html", import.meta.url).pathname}${search}`;
  return document.body.appendChild(Object.assign(document.createElement("iframe"), { src }));
}

describe("stretto/comlink: windows", () => {
  afterEach(() => {
    for (const frame of document.querySelectorAll("iframe")) frame.remove();
  });

  it("allowedOrigins lets a matching origin in, and keeps another out", async () => {
    for (const rule of [OTHER_ORIGIN, /^http:\/\/localhost:\d+$/g]) {
      const callers = [];
      const [allowed, refused] = [OTHER_ORIGIN, location.origin].map((origin) => {
        const endpoint = windowEndpoint(addFrame(origin).contentWindow);
        expose((caller) => callers.push(caller), endpoint, [rule]);
        return wrap(endpoint);
      });
      expect(await allowed.askParent()).to.equal(1);
      expect(await codeOf(refused.askParent())).to.equal("UNSUPPORTED");
      expect(callers).to.eql([OTHER_ORIGIN]);
    }
  });

  for (const [kind, origin] of Object.entries({ "the same": location.origin, another: OTHER_ORIGIN })) {
    it(`a frame of ${kind} origin can load a new page while its parent keeps the proxy`, async () => {
      const frame = addFrame(origin, "?first");
      const endpoint = windowEndpoint(frame.contentWindow);
      const api = wrap(endpoint);
      expose(() => "parent", endpoint);
      expect([await api.search, await api.visit()]).to.eql(["?first", 1]);
      const pending = codeOf(api.never());
      frame.src = frame.src.replace("first", "second");
      await loaded(frame);
      expect([await api.search, await api.visit(), await api.askParent()]).to.eql(["?second", 1, "parent"]);
      expect(await pending).to.be.oneOf(["WORKER_FAILED", "CLOSED"]);
    });

    it(`calls reject once a frame of ${kind} origin is removed`, async () => {
      const frame = addFrame(origin);
      const api = wrap(windowEndpoint(frame.contentWindow));
      await api.visit();
      const pending = codeOf(api.never());
      frame.remove();
      for (const code of [await pending, await codeOf(api.visit())])
        expect(code).to.be.oneOf(["WORKER_FAILED", "CLOSED"]);
    });
  }

  it("a page can expose to itself on its bare window", async () => {
    expose({ value: 4 });
    expect(await wrap(windowEndpoint(window)).value).to.equal(4);
  });

  it("a shared worker serves each of its ports", async () => {
    const url = new URL("fixtures/shared-worker.js", import.meta.url);
    const [first, second] = [0, 1].map(() => wrap(new SharedWorker(url).port));
    expect([await first.add(), await second.add(), await first.count]).to.eql([1, 2, 2]);
  });
});

import { connect, transfer, windowEndpoint } from "stretto";
import { addFrame, assert, linkTo, loaded, localValue, OTHER, peerAt, SITES_ARE_APART, sleep } from "./kit.js";

const ENDED = { code: /CLOSED|WORKER_FAILED/ };

/** A link to a new frame of pages/peer.js. */
function openFrame(origin, more, options) {
  const frame = addFrame(peerAt(origin, more));
  return { frame, link: linkTo(frame.contentWindow, origin, options) };
}

/** A link over a plain port, which is handed over by another link. */
async function overPort(link) {
  const { port1, port2 } = new MessageChannel();
  await link.call.serve(transfer(port2, [port2]));
  return connect(port1);
}

/** Checks that `end` rejects a pending call on a window's link, and on a plain port's. */
async function checkEnds(link, end) {
  const links = [link, await overPort(link)];
  const pending = links.map(({ call }) => assert.rejects(call.never(), ENDED));
  for (const { call } of links) await call.add(1, 2);
  await end();
  await Promise.all(pending);
  await assert.rejects(link.call.add(1, 2), ENDED);
}

const casesAt = (origin, kind) => ({
  async [`a ${kind} frame is called before it has loaded, and calls back`]() {
    const { link } = openFrame(origin, {}, { expose: { who: () => "the parent" } });
    const bytes = Uint8Array.of(1, 2);
    const early = [link.call.add(1, 2), link.call.echo(transfer(bytes, [bytes.buffer])), link.call.askBack()];
    assert.same(await Promise.all(early), [3, Uint8Array.of(1, 2), "the parent"]);
    assert.same([await (await link.call.counter()).next(), link.transport], [1, "message"]);
  },

  async [`a ${kind} frame that started first is found`]() {
    const frame = addFrame(peerAt(origin));
    await loaded(frame);
    await sleep(30);
    // React's strict mode starts everything twice.
    linkTo(frame.contentWindow, origin).close();
    assert.equal(await linkTo(frame.contentWindow, origin).call.add(1, 2), 3);
  },

  async [`removing a ${kind} frame ends its link`]() {
    const { frame, link } = openFrame(origin);
    await checkEnds(link, () => frame.remove());
  },

  async [`navigating a ${kind} frame ends its link, and its next page can have a new one`]() {
    const { frame, link } = openFrame(origin);
    await checkEnds(link, () => link.call.navigate(peerAt(origin, { page: 2 })));
    const next = linkTo(frame.contentWindow, origin);
    await checkEnds(next, () => (frame.src = "about:blank"));
  },

  async [`a ${kind} frame's link ends though its first listener for pagehide is cut short`]() {
    const { frame, link } = openFrame(origin);
    await link.call.failFirstGoodbye();
    await checkEnds(link, () => (frame.src = "about:blank"));
  },

  async [`a new link to a ${kind} frame does not meet its old page, or its old link`]() {
    const { frame, link } = openFrame(origin);
    await link.ready;
    frame.src = peerAt(origin, { relink: "" });
    assert.equal(await linkTo(frame.contentWindow, origin).call.add(1, 2), 3);
    for (let round = 0; round < 2; round++) {
      linkTo(frame.contentWindow, origin).close();
      assert.equal(await linkTo(frame.contentWindow, origin).call.add(1, 2), 3);
    }
  },

  async [`closing a ${kind} popup ends its link`]() {
    const popup = open(peerAt(origin));
    await checkEnds(linkTo(popup, origin), () => popup.close());
  },
});

export const frameCases = {
  ...casesAt(location.origin, "same-origin"),
  ...casesAt(OTHER, "cross-origin"),

  async "a frame that is removed before it has started ends its link"() {
    const { frame, link } = openFrame(OTHER);
    frame.remove();
    await assert.rejects(link.call.add(1, 2), ENDED);
  },

  async "another origin and another window are ignored"() {
    let calls = 0;
    const options = { expose: { who: () => ++calls } };
    const [foreign, distrustful, real] = [peerAt(OTHER), peerAt(OTHER, { origin: OTHER }), peerAt(OTHER)].map((src) =>
      addFrame(src),
    );
    const silent = addFrame(`${OTHER}/kit.html`);
    const links = [
      linkTo(foreign.contentWindow, location.origin, options),
      linkTo(distrustful.contentWindow, OTHER, options),
      linkTo(silent.contentWindow, OTHER, options),
    ];
    await Promise.all([foreign, distrustful, real, silent].map(loaded));
    // Every frame has greeted by now. A link that had taken a greeting would be ready.
    await sleep(300);
    assert.same(
      links.map(({ transport }) => transport),
      [undefined, undefined, undefined],
    );
    assert.same([calls, await linkTo(real.contentWindow, OTHER, options).call.askBack()], [0, 1]);
  },

  async "a sandboxed frame has the origin null"() {
    const frame = addFrame(peerAt(OTHER), { sandbox: "allow-scripts" });
    assert.equal(await linkTo(frame.contentWindow, "null").call.add(1, 2), 3);
  },

  async "a name tells two links apart, and a new link of one name ends the old one"() {
    const { frame, link } = openFrame(OTHER, { second: "" });
    const second = connect(windowEndpoint(frame.contentWindow, { origin: OTHER, name: "second" }));
    assert.same(await Promise.all([link.call.add(1, 2), second.call.add(3, 4)]), [3, 7]);
    const pending = assert.rejects(link.call.never(), ENDED);
    linkTo(frame.contentWindow, OTHER);
    await pending;
    assert.equal(await second.call.add(5, 6), 11);
  },

  async "listeners that the app adds later hear nothing of a link"() {
    const heard = [];
    const listener = ({ data }) => heard.push(data);
    const { link } = openFrame(OTHER);
    addEventListener("message", listener);
    await link.call.add(1, 2);
    removeEventListener("message", listener);
    assert.same(heard, []);
  },

  "a bad window or origin is refused"() {
    const bad = (...args) => assert.throws(() => windowEndpoint(...args), { code: "BAD_OPTION" }).message;
    assert(bad(null, { origin: OTHER }).includes("contentWindow"));
    assert(bad(window, { origin: `${OTHER}/page` }).includes(`"${OTHER}"`));
    for (const options of [undefined, {}, { origin: "" }, { origin: "example.com" }]) bad(window, options);
    assert.throws(() => connect(addFrame(peerAt(OTHER)).contentWindow), { code: "BAD_OPTION" });
  },

  ...(SITES_ARE_APART && {
    async "a value that another site cannot receive rejects its call alone"() {
      const { link } = openFrame(OTHER);
      for (let round = 0; round < 2; round++) {
        const calls = [link.call.echo({ shape: round, value: localValue() }), link.call.localValue()];
        const others = [link.call.echo({ shape: round, value: 1 }), link.call.echo(new Blob(["a"]))];
        for (const call of calls.map((each) => assert.rejects(each, { code: "NOT_CLONEABLE" }))) await call;
        assert.same([await others[0], (await others[1]).size], [{ shape: round, value: 1 }, 1]);
      }
    },
  }),

  async "a live frame of this origin in another storage partition is not taken for dead"() {
    const middle = openFrame(OTHER).link;
    await middle.call.addFrame(peerAt(location.origin, { top: "" }));
    // Another process tells this one of its new frame by a way of its own.
    while (window[length - 1].length === 0) await sleep(5);
    const frames = [window[length - 1][0], addFrame(peerAt(location.origin), { credentialless: true }).contentWindow];
    const links = await Promise.all(frames.map((frame) => overPort(linkTo(frame, location.origin))));
    await Promise.all(links.map(({ ready }) => ready));
    await sleep(300);
    assert.same(await Promise.all(links.map(({ call }) => call.add(1, 2))), [3, 3]);
  },
};

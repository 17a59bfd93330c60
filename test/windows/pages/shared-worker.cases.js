import { connect, serve } from "stretto";
import { addFrame, assert, linkTo, localValue, peerAt, sharedWorker, until } from "./kit.js";

/** Checks that a subscription which another window has made ends with that window. */
async function checkSubscriber(name, window, end) {
  const link = connect(sharedWorker(name));
  await link.ready;
  await linkTo(window, location.origin).call.watch(name);
  assert.equal((await link.call.state()).listeners, 1);
  end();
  await until(async () => (await link.call.state()).log.length === 2);
  assert.same(await link.call.state(), { listeners: 0, log: ["last words", "closed 1"] });
}

export const sharedWorkerCases = {
  async "each page has its own link to a shared worker"() {
    const open = (who) => connect(sharedWorker("links"), { expose: { who: () => who } });
    const first = open("first");
    assert.equal(await first.call.whoAmI(), 0);
    const second = open("second");
    assert.same(
      [await second.call.whoAmI(), await second.call.askBack(), await first.call.askBack()],
      [1, "second", "first"],
    );
    await first.close();
    await until(async () => (await second.call.state()).log.includes("closed 0"));
    assert.equal(second.transport, "message");
  },

  async "a page that connects before serve is called is kept"() {
    assert.equal(await connect(sharedWorker("late", "?late")).call.add(1, 2), 3);
  },

  async "a shared worker that does not load ends its link"() {
    await assert.rejects(connect(new SharedWorker("/missing.js")).call.add(1, 2), { code: "WORKER_FAILED" });
  },

  async "a shared worker that closes itself ends its links"() {
    const links = [connect(sharedWorker("closing")), connect(sharedWorker("closing"))];
    await Promise.all(links.map(({ call }) => call.add(1, 2)));
    const calls = [links[0].call.never(), links[1].call.close()];
    await Promise.all(calls.map((call) => assert.rejects(call, { code: "WORKER_FAILED" })));
  },

  async "closing a tab ends its subscriptions"() {
    const tab = open(peerAt(location.origin));
    await checkSubscriber("tab", tab, () => tab.close());
  },

  async "removing a frame ends its subscriptions"() {
    const frame = addFrame(peerAt(location.origin));
    await checkSubscriber("frame", frame.contentWindow, () => frame.remove());
  },

  async "a value that a shared worker cannot receive rejects its call alone"() {
    const link = connect(sharedWorker("values"));
    for (let round = 0; round < 2; round++) {
      const calls = [link.call.echo({ round, value: localValue() }), link.call.localValue()];
      const other = link.call.echo({ round, value: new Date(0) });
      for (const call of calls.map((each) => assert.rejects(each, { code: "NOT_CLONEABLE" }))) await call;
      assert.same(await other, { round, value: new Date(0) });
    }
  },

  "serve is refused in a page"() {
    assert.throws(() => serve({}), { code: "UNSUPPORTED" });
  },
};

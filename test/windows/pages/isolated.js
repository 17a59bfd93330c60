// A page with shared memory, which a shared worker and a frame of another site cannot have.
import { connect } from "stretto";
import { Mutex } from "stretto/shared";
import {
  addFrame,
  assert,
  linkTo,
  OTHER,
  peerAt,
  replaceByRedirect,
  runCase,
  SITES_ARE_APART,
  sharedWorker,
} from "./kit.js";

async function checkRefusesMemory(link) {
  const memory = new SharedArrayBuffer(8);
  const mutex = new Mutex();
  for (let round = 0; round < 2; round++) {
    const values = [memory, new DataView(memory), [mutex, new Float32Array(50_000), "end"], new Int32Array(memory)];
    await Promise.all(values.map((value) => assert.rejects(link.call.echo(value), { code: "NOT_CLONEABLE" })));
    assert.same([await link.call.add(1, 2), link.transport], [3, "message"]);
  }
}

async function runAll() {
  await runCase("shared memory that is sent to a shared worker rejects its call alone", () =>
    checkRefusesMemory(connect(sharedWorker("isolated", "?isolated"))),
  );
  if (SITES_ARE_APART)
    await runCase("shared memory that is sent to another site rejects its call alone", () =>
      checkRefusesMemory(linkTo(addFrame(peerAt(OTHER, { isolated: "" })).contentWindow, OTHER)),
    );
  replaceByRedirect("/cached.html");
}

runAll();

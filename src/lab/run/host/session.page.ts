// The page of a session.
import { finish, pageInput, send } from "../../launcher/page.ts";
import { realClock } from "../../measure/index.ts";
import { LIFELINE_PATH, type Order, runSession } from "./session.ts";

/** A browser goes on starting up for a while after it has opened the page. */
const SETTLE_MS = 1000;

// The host never finishes answering this request, so it ends only when one side dies. If the tab crashes, the host sees
// it end. If the host is killed, it cannot close the browser, so the page closes itself.
const leave = (): void => window.close();
fetch(LIFELINE_PATH)
  .then((response) => response.text())
  .then(leave, leave);

await realClock.sleep(SETTLE_MS);
await runSession(pageInput<Order>(), send);
await finish();

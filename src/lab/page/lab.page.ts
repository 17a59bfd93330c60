// The lab's page: joins its controls to the running of plans.
import { counted } from "../analysis/model.ts";
import { type Entry, titleOf } from "../plan/index.ts";
import { byId, enableCopying, say } from "../report/dom.ts";
import { currentEnvironment } from "../run/index.ts";
import { showAbilities } from "./abilities.ts";
import { showAdvice } from "./advice.ts";
import { Archive, type Job, newJob } from "./archive.ts";
import { downloadAll, upload } from "./delivery.ts";
import { complain, messageOf } from "./faults.ts";
import { setUpForm } from "./form.ts";
import { listPlans, onChosen, onDropped, onPasted } from "./inputs.ts";
import { forgetPlan, readAddress } from "./link.ts";
import { readNote, writeNote } from "./notes.ts";
import { askForAll } from "./origins.ts";
import { isUnsent, ResultList } from "./result-list.ts";
import { Session } from "./session.ts";
import { endpointsToAsk, filePlan, firstPlan, linkPlan, payloadPlan } from "./sources.ts";
import { ELSEWHERE, inOneTab, onOtherTab } from "./tabs.ts";

const device = byId<HTMLInputElement>("device");
const archive = new Archive((error) =>
  say(
    "no-storage",
    `This browser cannot keep results (${messageOf(error)}). Upload or download them before you leave.`,
  ),
);
const list = new ResultList(archive);
const session = new Session(archive, list);
const query = readAddress();
/** The query, if it names a plan. */
const link = query.has("testconfig") || query.has("testplan") ? query.toString() : undefined;
/** Whether the link's plan has been started, in this visit or an earlier one. */
let linkStarted = false;
let running: AbortController | undefined;
let loading: AbortController | undefined;

function showState(): void {
  document.body.dataset.state = running ? "busy" : loading ? "loading" : "idle";
  byId("loading").hidden = !loading;
  for (const control of document.querySelectorAll<HTMLButtonElement>(".starts")) control.disabled = !!running;
}

/** Shows what the archive holds now, which another tab may have changed. Returns whether there is advice. */
async function refresh(): Promise<boolean> {
  const [results, jobs] = await Promise.all([archive.results(), archive.jobs()]);
  if (linkStarted && !jobs.some(({ job }) => job.link === link)) forgetPlan();
  const [paused, ...others] = jobs.filter(({ cursor }) => cursor.cause);
  byId("resume").hidden = !paused;
  if (paused) {
    const { entries, id } = paused.job;
    const { next, cause } = paused.cursor;
    const left = `${entries.length - next} of its ${counted(entries.length, "entry", "entries")} did not run`;
    const more =
      others.length > 0 ? `\n${counted(others.length, "earlier plan waits", "earlier plans wait")} too.` : "";
    say("resume-text", `${cause} ${left}, from “${titleOf(entries[next])}” on.${more}`);
    byId("resume-go").onclick = () => alone((signal) => resume(id, signal));
    byId("resume-drop").onclick = () => alone(() => archive.removeJob(paused.job));
  }
  list.show(results);
  return showAdvice(results);
}

/** Does one thing at a time, across tabs too: two would spoil each other's timings, and share one archive. */
async function alone(work: (signal: AbortSignal, crashed?: Job) => Promise<unknown>): Promise<void> {
  if (running) return complain("The lab is measuring. Stop it first, or wait until it ends.");
  const opener = document.activeElement as HTMLElement | null;
  running = new AbortController();
  const { signal } = running;
  byId("notices").replaceChildren();
  showState();
  await inOneTab(async () => {
    await refresh();
    await work(signal, await session.recover());
  }).catch(complain);
  await refresh().catch(complain);
  running = undefined;
  showState();
  if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
}

async function carryOut(job: Job, first: number, signal: AbortSignal): Promise<void> {
  loading?.abort();
  await askForAll(endpointsToAsk(job.entries.slice(first)), "send");
  byId("resume").hidden = true;
  linkStarted ||= link !== undefined && job.link === link;
  const finished = await session.run(job, first, signal);
  const last = list.all.at(-1)?.result;
  const advises = await refresh();
  if (!finished) return byId("resume").focus();
  const bearsOnAdvice = last?.timing === "end-to-end" && last.methods.length > 1 && !last.hidden;
  const section = advises && bearsOnAdvice ? "advice" : "results";
  byId(section).scrollIntoView();
  byId(`${section}-title`).focus({ preventScroll: true });
}

/** Goes on from where the archive has the job now: another tab may have taken it further, or finished it. */
async function resume(id: string, signal: AbortSignal): Promise<void> {
  const left = (await archive.jobs()).find(({ job }) => job.id === id);
  if (left) await carryOut(left.job, left.cursor.next, signal);
}

function start(plan: () => Entry[] | Promise<Entry[]>, quick = false, link?: string): Promise<void> {
  const settings = { quick, link, device: device.value.trim(), store: byId<HTMLInputElement>("store").checked };
  return alone(async (signal) => carryOut(newJob({ entries: await plan(), ...settings }), 0, signal));
}

/** Takes up what the last visit left, and then what the link asks for. */
async function arrive(): Promise<void> {
  let isNewLink = false;
  const before = archive.jobs();
  await alone(async (signal, crashed) => {
    if (link === undefined) return;
    linkStarted = (await before).some(({ job }) => job.link === link);
    isNewLink = !linkStarted;
    // Some browsers reload a crashed tab by themselves, and a link is meant to run with nobody there.
    if (crashed?.link === link) await resume(crashed.id, signal);
  });
  if (!isNewLink) return;
  // The plan's server may be slow, so the page stays usable meanwhile.
  loading = new AbortController();
  const { signal } = loading;
  showState();
  const entries = await linkPlan(query, signal).catch((error) => void (signal.aborted || complain(error)));
  loading = undefined;
  showState();
  const quick = query.has("quick") && !/^(0|false)$/i.test(query.get("quick") ?? "");
  if (entries && !signal.aborted) await start(() => entries, quick, link);
}

async function retryUploads(signal: AbortSignal): Promise<void> {
  const unsent = list.all.filter(isUnsent);
  const waiting = unsent.flatMap(({ uploads }) => uploads.filter(({ done }) => !done));
  const endpoints = waiting.map(({ endpoint }) => new URL(endpoint));
  await askForAll(endpoints, "send");
  const silent = new Map<string, string>();
  for (const kept of unsent) await upload(kept, archive, silent, signal);
}

async function clearResults(): Promise<void> {
  const onlyHere = list.all.filter(({ uploads }) => !uploads.some(({ done }) => done)).length;
  const question = `${counted(onlyHere, "result was", "results were")} never uploaded. Delete all the same?`;
  if (onlyHere === 0 || confirm(question)) await archive.removeResults(list.all);
}

const quick = byId<HTMLInputElement>("quick");
const onClick = (id: string, act: () => unknown): void => byId(id).addEventListener("click", act);
onClick("find-out", () => start(firstPlan));
onChosen("own", (file) => start(() => payloadPlan(file)));
onDropped((files) => start(async () => (await Promise.all(files.map(payloadPlan))).flat()));
onPasted((entries) => start(() => entries));
onChosen("plan-file", (file) => start(() => filePlan(file), quick.checked));
listPlans((entries) => start(() => entries, quick.checked));
setUpForm((entries) => start(() => entries));
onClick("stop", () => running?.abort());
onClick("loading-stop", () => loading?.abort());
onClick("retry", () => alone(retryUploads));
onClick("clear", () => alone(clearResults));
onClick("download-all", () => downloadAll(archive).catch((error) => refresh().then(() => complain(error))));
onOtherTab((isDone) => {
  if (isDone && byId("notices").textContent === ELSEWHERE) byId("notices").replaceChildren();
  if (!running) refresh().catch(complain);
});
device.value = query.get("device") || readNote("device") || currentEnvironment().device;
device.addEventListener("change", () => writeNote("device", device.value));
enableCopying();
showAbilities();
arrive().catch(complain);

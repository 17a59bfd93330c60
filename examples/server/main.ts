// The server's page: it makes the requests, and times them as a client sees them.
import { byId, type Mode, onMode, say, show } from "../common/panel.ts";
import { type Picture, type Round, startRound } from "./clients.ts";

const DEADLINE_MS = 25;
const WINDOW_MS = 5000;

let mode: Mode;
let loaded = false;
let round: Round | undefined;

function restart(): void {
  const caption = (): string => byId<HTMLInputElement>("caption").value;
  round = startRound({ mode, loaded, caption, after: round?.stop() });
  show({ load: loaded ? "Stop the load" : "Start the load" });
  showRound(round);
}

function showFigures(round: Round): void {
  const now = performance.now();
  round.requests = round.requests.filter(({ end = now }) => end > now - WINDOW_MS);
  const thumbnails = round.requests.filter(({ picture }) => picture === "thumbnail");
  const times = thumbnails.flatMap(({ ok, start, end = now }) => (ok ? [end - start] : [])).sort((a, b) => a - b);
  const percentile = (share: number): string =>
    times.length > 0 ? `${times[Math.ceil(share * times.length) - 1].toFixed(1)} ms` : "–";
  // A thumbnail that failed is late too, and so is one that is overdue and still on its way.
  const due = thumbnails.filter(({ start, end }) => end !== undefined || now - start > DEADLINE_MS).length;
  const onTime = times.filter((ms) => ms <= DEADLINE_MS).length;
  const posters = round.requests.filter(({ picture, ok }) => picture === "poster" && ok).length;
  const seconds = Math.min(now - (round.began ?? now), WINDOW_MS) / 1000;
  show({
    p50: percentile(0.5),
    p99: percentile(0.99),
    late: due > 0 ? `${due - onTime} of ${due}` : "–",
    rate: seconds > 0 ? (posters / seconds).toFixed(1) : "–",
  });
}

function showPicture(picture: Picture, svg: string): void {
  const image = byId<HTMLImageElement>(picture);
  const source = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  if (image.src !== source) Object.assign(image, { src: source, hidden: false });
}

function showRound(round: Round): void {
  showFigures(round);
  for (const [picture, svg] of round.pictures) showPicture(picture, svg);
  round.pictures.clear();
  const [failure] = round.failures.values();
  say(failure ? `${failure} The page keeps trying.` : "");
}

// The demo's own server has this page at its root, and cannot know whether a lab is running, or on which port.
byId(location.pathname === "/" ? "no-lab" : "lab").hidden = false;
byId("load").addEventListener("click", () => {
  loaded = !loaded;
  restart();
});
onMode((chosen) => {
  mode = chosen;
  restart();
});
setInterval(() => round && showRound(round), 250);

// The page's clients. Each asks for a picture again and again, and a failure only makes it pause.
import type { Mode } from "../common/panel.ts";

/** A browser opens six connections to a server, and the thumbnails must not wait for one. */
const POSTER_CLIENTS = 4;
const PAUSE_MS = { poster: 0, thumbnail: 20, afterFailure: 500 };
const TIMEOUT_MS = 10_000;

export type Picture = "poster" | "thumbnail";

/** One request. It has an `end` once it has been answered or has failed, and is `ok` if a picture came. */
export interface TimedRequest {
  picture: Picture;
  start: number;
  end?: number;
  ok?: boolean;
}

/** What the clients have seen in one mode, with the load on or off. */
export interface Round {
  began?: number;
  requests: TimedRequest[];
  /** The latest picture of each kind, as SVG. */
  pictures: Map<Picture, string>;
  /** For each kind of picture whose last request failed, the reason. */
  failures: Map<Picture, string>;
  /** Sends no more requests. Resolves when those under way have ended. */
  stop(): Promise<unknown>;
}

export interface Setup {
  mode: Mode;
  loaded: boolean;
  caption(): string;
  /**
   * The end of the round before. The server renders a plain poster even if its client has left, so a round that began
   * sooner would time its thumbnails behind the other mode's posters.
   */
  after?: Promise<unknown>;
}

async function fetchPicture(url: string): Promise<string> {
  const noAnswer = (cause: Error): never => {
    throw new Error(`The server did not answer (${cause.message}).`, { cause });
  };
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(noAnswer);
  const body = await response.text().catch(noAnswer);
  if (response.ok) return body;
  if (response.status !== 404) throw new Error(`The server answered ${response.status}: ${body}`);
  throw new Error("This page needs its own server. In a clone, run “node examples/server/server.js”.");
}

/** Starts one client for thumbnails and, under load, four for posters. */
export function startRound({ mode, loaded, caption, after }: Setup): Round {
  const round: Round = { requests: [], pictures: new Map(), failures: new Map(), stop };
  let stopped = false;

  async function keepAsking(picture: Picture): Promise<void> {
    await after;
    round.began ??= performance.now();
    while (!stopped) {
      const request: TimedRequest = { picture, start: performance.now() };
      round.requests.push(request);
      try {
        const query = new URLSearchParams({ caption: caption() });
        round.pictures.set(picture, await fetchPicture(`/${mode}/${picture}?${query}`));
        round.failures.delete(picture);
        request.ok = true;
      } catch (error) {
        round.failures.set(picture, (error as Error).message);
      }
      request.end = performance.now();
      const pause = request.ok ? PAUSE_MS[picture] : PAUSE_MS.afterFailure;
      if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  function stop(): Promise<unknown> {
    stopped = true;
    return Promise.all(clients);
  }

  const clients = [keepAsking("thumbnail")];
  for (let i = 0; loaded && i < POSTER_CLIENTS; i++) clients.push(keepAsking("poster"));
  return round;
}

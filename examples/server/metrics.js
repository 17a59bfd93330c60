// The server's figures, for Prometheus.
import { Counter, Gauge, Histogram, Registry } from "prom-client";

/** Makes a registry that reads `pool.stats()` at each scrape, and the two metrics that the server feeds itself. */
export function createMetrics(pool) {
  const registry = new Registry();
  const registers = [registry];

  const gauge = (name, help, field) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(pool.stats()[field]);
      },
    });
  gauge("stretto_pool_workers", "Workers that run, are starting or are retiring.", "workers");
  gauge("stretto_pool_busy_workers", "Workers that have a call.", "busy");
  gauge("stretto_pool_queued_calls", "Calls that wait for a worker.", "queued");

  // The pool keeps the totals, and a counter cannot be set. So each scrape counts up to them from zero.
  const counter = (name, help, count, labelNames = []) =>
    new Counter({
      name,
      help,
      labelNames,
      registers,
      collect() {
        this.reset();
        count(this, pool.stats());
      },
    });
  const countCalls = (calls, stats) => {
    for (const outcome of ["completed", "failed", "rejected"]) calls.inc({ outcome }, stats[outcome]);
  };
  counter("stretto_pool_calls_total", "Calls that returned, failed, or found the queue full.", countCalls, ["outcome"]);
  counter("stretto_pool_missed_deadlines_total", "Calls that settled late.", (late, stats) =>
    late.inc(stats.missedDeadlines),
  );
  counter("stretto_pool_worker_deaths_total", "Workers that died.", (deaths, stats) => deaths.inc(stats.deaths));

  const workerErrors = new Counter({
    name: "stretto_pool_worker_errors_total",
    help: "Deaths and failed starts of workers.",
    labelNames: ["code"],
    registers,
  });
  // The percentiles of `pool.stats()` cannot be added up over several servers. A histogram's buckets can.
  const renderSeconds = new Histogram({
    name: "render_duration_seconds",
    help: "From a request until its picture is ready.",
    labelNames: ["mode", "picture"],
    registers,
  });
  return { registry, workerErrors, renderSeconds };
}

import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { UnflapError } from '../support/errors.ts';
import { version } from '../support/version.ts';
import type { Pool } from './pool.ts';
import type { Outcome } from './renders.ts';

export interface Metrics {
  readonly registry: Registry;
  count(outcome: Outcome): void;
}

export function createMetrics(pool: Pool): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `unflap_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      ...named(name, help),
      collect() {
        this.set(read());
      },
    });

  new Gauge(named('build_info', 'Always 1, with the version as a label.', 'version')).set({ version }, 1);
  gauge('renders_running', 'Renders that have a worker.', () => pool.running);
  gauge('renders_waiting', 'Renders that wait for a worker.', () => pool.waiting);
  gauge('memory_bytes', 'Memory of the sidecar, its workers and their renderers.', () => pool.bytes);
  const renders = new Counter(named('renders_total', 'Requests for manifests.', 'result'));
  const durations = new Histogram({
    ...named('render_duration_seconds', 'Time from a request to its answer, with any wait for a worker.', 'result'),
    buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120],
  });
  const hits = new Counter(named('cache_hits_total', 'Requests that were answered without a render.'));
  const storeErrors = new Counter(named('store_errors_total', 'Renders that failed on the store of generated values.'));
  // A series that starts at 1 shows no increase.
  for (const result of ['success', 'error', 'cancelled']) renders.inc({ result }, 0);

  function count(outcome: Outcome): void {
    const { result, seconds } = outcome;
    renders.inc({ result });
    durations.observe({ result }, seconds);
    if (outcome.result !== 'success') {
      if (outcome.error instanceof UnflapError && outcome.error.code === 'state') storeErrors.inc();
      return;
    }
    if (outcome.isCached) hits.inc();
  }

  return { registry, count };
}

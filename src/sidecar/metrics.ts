import { LRUCache } from 'lru-cache';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Account } from '../memory/account.ts';
import { UnflapError } from '../support/errors.ts';
import { version } from '../support/version.ts';
import type { OutputCache } from './output-cache.ts';
import type { Pool } from './pool.ts';
import type { Outcome } from './renders.ts';

/** Argo CD renders each Application at least daily, so one with no render for two days has been deleted. */
const TWO_DAYS_MS = 48 * 3_600_000;
const MOST_SOURCES = 10_000;
/** These tell the sources of one Application apart. */
const SOURCE_VARIABLES = [
  'ARGOCD_APP_NAME',
  'ARGOCD_APP_SOURCE_REPO_URL',
  'ARGOCD_APP_SOURCE_PATH',
  'PARAM_CHART_NAME',
];

type Certificates = Pick<Account, 'certificates'> & { readonly application: string };

export interface Metrics {
  readonly registry: Registry;
  count(outcome: Outcome): void;
}

export function createMetrics(pool: Pool, outputs: OutputCache): Metrics {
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
  gauge('renders_running', 'Renders in progress.', () => pool.running);
  gauge('renders_waiting', 'Renders waiting for a free worker.', () => pool.waiting);
  gauge('memory_bytes', 'Memory of the sidecar, its workers and their renderers.', () => pool.bytes);
  gauge('cache_bytes', 'Output that is kept for unchanged sources.', () => outputs.bytes);
  const renders = new Counter(named('renders_total', 'Requests for manifests.', 'result'));
  const durations = new Histogram({
    ...named('render_duration_seconds', 'Time from a request to its answer, with any wait for a worker.', 'result'),
    buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120],
  });
  const hits = new Counter(named('cache_hits_total', 'Requests that were answered without a render.', 'cache'));
  const changes = new Counter(named('rule_changes_total', 'Changes that a rule made in the output served.', 'rule'));
  const generated = new Counter(named('values_generated_total', 'Fields that got their first generated value.'));
  const renewed = new Counter(named('values_renewed_total', 'Fields whose generated value was replaced.'));
  const storeErrors = new Counter(
    named('store_errors_total', 'Renders that failed with an error from the store of generated values.'),
  );
  // A series that starts at 1 shows no increase.
  for (const result of ['success', 'error', 'cancelled']) renders.inc({ result }, 0);
  for (const cache of ['memory', 'disk']) hits.inc({ cache }, 0);

  const sources = new LRUCache<string, Certificates>({ max: MOST_SOURCES, ttl: TWO_DAYS_MS });
  new Gauge({
    ...named('certificate_expiry_timestamp_seconds', 'When a generated certificate expires.', 'application', 'field'),
    collect() {
      this.reset();
      for (const { application, certificates } of sources.values()) {
        for (const { field, notAfter } of certificates) this.set({ application, field }, Math.floor(notAfter / 1000));
      }
    },
  });

  function count(outcome: Outcome): void {
    const { result, seconds } = outcome;
    renders.inc({ result });
    durations.observe({ result }, seconds);
    if (outcome.result !== 'success') {
      if (outcome.error instanceof UnflapError && outcome.error.code === 'state') storeErrors.inc();
      return;
    }
    const { cache, report, request, isTracked } = outcome;
    if (cache) hits.inc({ cache });
    for (const [rule, amount] of Object.entries(report.changes)) changes.inc({ rule }, amount);
    generated.inc(report.generated.length);
    renewed.inc(report.renewed.length);
    if (!request || !isTracked) return;
    const { env } = request;
    const source = JSON.stringify(SOURCE_VARIABLES.map((name) => env[name]));
    if (report.certificates.length === 0) sources.delete(source);
    else sources.set(source, { application: env.ARGOCD_APP_NAME ?? '', certificates: report.certificates });
  }

  return { registry, count };
}

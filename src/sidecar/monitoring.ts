import express, { type Express } from 'express';
import type { Registry } from 'prom-client';

/** The probes and the metrics, and nothing else: this port is open to the cluster. */
export function monitoringApp(registry: Registry, isReady: () => boolean): Express {
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .get('/healthz', (_, response) => void response.sendStatus(200))
    .get('/readyz', (_, response) => void response.sendStatus(isReady() ? 200 : 503))
    .get('/metrics', async (_, response) => void response.type(registry.contentType).send(await registry.metrics()))
    .use((_, response) => void response.sendStatus(404));
}

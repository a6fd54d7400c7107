import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import { listen } from '../server/listen.ts';
import { ioError, messageOf, UnflapError } from '../support/errors.ts';
import { MEBIBYTE } from '../support/limits.ts';
import { version } from '../support/version.ts';
import { log, logRender } from './log.ts';
import { createMetrics } from './metrics.ts';
import { monitoringApp } from './monitoring.ts';
import { OutputCache } from './output-cache.ts';
import { Pool } from './pool.ts';
import { pluginService } from './protocol.ts';
import { renderer } from './renders.ts';
import { pluginHandlers } from './service.ts';
import type { SidecarSettings } from './settings.ts';
import type { WorkerCommand } from './worker-process.ts';

/** Serves Argo CD until `stopped` resolves, and then until the renders under way are answered. */
export async function runSidecar(
  settings: SidecarSettings,
  workerCommand: WorkerCommand,
  stopped: Promise<unknown>,
): Promise<void> {
  const { socket, workFolder, metricsAddress, limits } = settings;
  const pool = new Pool(workerCommand, limits);
  const outputs = new OutputCache(limits.cacheBytes);
  const metrics = createMetrics(pool, outputs);
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': 100 * MEBIBYTE,
    'grpc-node.flow_control_window': 4 * MEBIBYTE,
  });
  server.addService(
    pluginService,
    pluginHandlers(settings, renderer(settings, pool, outputs), (outcome) => {
      metrics.count(outcome);
      logRender(outcome);
    }),
  );

  let isServing = false;
  let closeMonitoring: (() => Promise<void>) | undefined;
  try {
    const app = monitoringApp(metrics.registry, () => isServing && existsSync(socket));
    const monitoring =
      metricsAddress && (await listen(app, metricsAddress.host, metricsAddress.port, 'UNFLAP_METRICS_ADDRESS'));
    closeMonitoring = monitoring?.close;
    makeEmptyFolder(workFolder);
    await bind(server, socket);
    isServing = true;
    log('info', 'started', { version, socket, metrics: monitoring?.url, maxRenders: limits.renders });

    await stopped;
    isServing = false;
    log('info', 'draining', { renders: pool.running + pool.waiting });
    await drain(server, limits.renderSeconds);
    rmSync(workFolder, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    await Promise.all([pool.close(), closeMonitoring?.()]);
  }
}

/** A sidecar that was killed may have left other teams' sources there. */
function makeEmptyFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    throw ioError(error, folder);
  }
}

async function bind(server: Server, socket: string): Promise<void> {
  try {
    if (!existsSync(dirname(socket))) throw new Error('its folder does not exist');
    // A sidecar that was killed leaves its socket behind.
    rmSync(socket, { force: true });
    await promisify(server.bindAsync).call(server, `unix:${socket}`, ServerCredentials.createInsecure());
  } catch (error) {
    throw new UnflapError('io', `cannot listen on ${socket}: ${messageOf(error)}; check ARGOCD_PLUGINSOCKFILEPATH`);
  }
}

function drain(server: Server, seconds: number): Promise<void> {
  const deadline = setTimeout(() => server.forceShutdown(), seconds * 1000);
  return new Promise<void>((resolve) => server.tryShutdown(() => resolve())).finally(() => clearTimeout(deadline));
}

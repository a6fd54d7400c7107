import { type ErrorCode, UnflapError } from '../support/errors.ts';
import type { Outcome } from './renders.ts';

/** Only these errors are logged with their text. Others can quote a source, so their text goes only to Argo CD. */
const LOGGED_IN_FULL: readonly ErrorCode[] = ['state', 'cluster', 'limit'];

/** One JSON object on a line, with the field names of Argo CD's own logs. */
export function log(level: 'info' | 'error', msg: string, fields: object = {}): void {
  process.stdout.write(`${JSON.stringify({ time: new Date().toISOString(), level, msg, ...fields })}\n`);
}

export function logRender(outcome: Outcome): void {
  const { result, request, seconds } = outcome;
  log(result === 'error' ? 'error' : 'info', 'render', {
    application: request?.env.ARGOCD_APP_NAME,
    revision: request?.env.ARGOCD_APP_REVISION,
    result,
    durationMs: Math.round(seconds * 1000),
    ...detailsOf(outcome),
  });
}

function detailsOf(outcome: Outcome): object {
  if (outcome.result === 'success') {
    const { changes, generated, renewed } = outcome.report;
    return { cache: outcome.cache, rules: changes, generated, renewed };
  }
  if (outcome.result === 'cancelled') return {};
  if (!(outcome.error instanceof UnflapError)) return { code: 'internal' };
  const { code, message } = outcome.error;
  return { code, error: LOGGED_IN_FULL.includes(code) ? message : undefined };
}

import { UnflapError } from './errors.ts';

/** What Argo CD gives a native renderer. */
const DEFAULT_SECONDS = 90;
const AN_HOUR = 3600;

/** How long one render may take. */
export function timeoutSeconds(env: NodeJS.ProcessEnv = process.env): number {
  const seconds = Number(env.UNFLAP_TIMEOUT || DEFAULT_SECONDS);
  if (seconds > 0 && seconds < AN_HOUR) return seconds;
  throw new UnflapError('config', 'UNFLAP_TIMEOUT must be a number of seconds, below an hour');
}

import { execFileSync } from 'node:child_process';

/** Every global setup calls this first, since Vitest runs a project's before the root's. */
export function buildOnce() {
  if (process.env.UNFLAP_TEST_BUILT) return;
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
  process.env.UNFLAP_TEST_BUILT = 'true';
}

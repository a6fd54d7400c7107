import type { DiffReport } from '../../src/diff/report.ts';
import { cliPath } from '../support/files.ts';
import { runProgram } from '../support/program.ts';
import { application } from './fixture/application.ts';
import type { ArgoCd } from './fixture/argo-cd.ts';

/** What `unflap diff --app` says about an Application in the cluster. `checkout` holds its source. */
export async function diffOf(argo: ArgoCd, name: string, checkout: string): Promise<DiffReport> {
  const args = [cliPath, 'diff', '--app', '-', '--repo', checkout, '-o', 'json'];
  const env = { KUBECONFIG: argo.cluster.kubeconfig, UNFLAP_ARGOCD_VERSION: argo.version };
  const input = JSON.stringify(await application(argo, name).get());
  const { stdout, stderr } = await runProgram(process.execPath, args, { input, env });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

import { UnflapError } from '../support/errors.ts';
import { ApiError } from './client.ts';

/** For `catch`: turns a 403 into the permission that is missing, and the command that grants it. */
export function needing(permission: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ApiError) || error.status !== 403) throw error;
    throw new UnflapError(
      'cluster',
      `the sidecar's service account lacks the permission to ${permission}. ` +
        'In a checkout of this release of unflap, run "kubectl apply -k deploy/state", ' +
        `or, if Helm installed Argo CD, upgrade that release with deploy/helm/values.yaml.\n${error.message}`,
    );
  };
}

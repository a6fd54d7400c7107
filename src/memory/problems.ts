import { UnflapError } from '../support/errors.ts';
import { formatIdentity, type Identity, stateCommand } from './identity.ts';

/** Why a render cannot be served. */
export interface Problem {
  readonly kind: 'doubt' | 'merged' | 'unread' | 'exposure' | 'expiry' | 'keyless';
  readonly field: string;
  readonly notAfter?: number;
}

/** It names fields, and never a value. */
export function problemError(problems: readonly Problem[], identity: Identity): UnflapError {
  const lines = new Set(problems.map((problem) => explain(problem, identity)));
  return new UnflapError(
    'state',
    `the generated values of ${formatIdentity(identity)} need a decision.\n${[...lines].join('\n')}`,
  );
}

function explain({ kind, field, notAfter = 0 }: Problem, identity: Identity): string {
  const allow = (flag: string): string => stateCommand('allow', identity, `--${flag}`, field);
  const renewCertificates = `To have new certificates made, run: ${stateCommand('forget --certificates', identity)}`;
  switch (kind) {
    case 'doubt':
      return (
        `${field}: a line with a generated value has gone and another has come. They may be the same value, or belong to two users.\n` +
        `  If they are the same, run: ${allow('keep')}\n  If the new line is to get a new value, run: ${allow('renew')}`
      );
    case 'merged':
      return (
        `${field}: the chart now puts one value both here and in a field that has held another, so one of them must change.\n` +
        `  To let this field change, run: ${allow('renew')}`
      );
    case 'unread':
      return (
        `${field}: the imported object has this field, but not the line that the chart generates a value in.\n` +
        `  Import it again with the chart as it is deployed. To let the line get a new value, run: ${allow('renew')}`
      );
    case 'exposure':
      return (
        `${field}: this would show a value that has only been in Secrets, to anyone who can view the Application.\n` +
        `  If that is meant, an administrator can run: ${allow('show')}`
      );
    case 'expiry':
      return (
        `${field}: this certificate ${notAfter < Date.now() ? 'expired' : 'expires'} on ${new Date(notAfter).toISOString().slice(0, 10)}. ` +
        `Something outside the Application may trust it, so unflap does not renew it by itself.\n  ${renewCertificates}`
      );
    case 'keyless':
      return (
        `${field}: this authority was imported without its key, so it cannot sign the certificate that the chart now asks for.\n` +
        `  ${renewCertificates}`
      );
  }
}

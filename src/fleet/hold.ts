import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type KubernetesClient } from '../kubernetes/client.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import type { Fields, KubeObject, Value } from '../manifest/value.ts';
import { UnflapError } from '../support/errors.ts';
import { applicationPath } from './applications.ts';

// The commit that moves an Application to the plugin is also a new revision of its native source. Argo CD renders
// that with new passwords, and automated sync applies them before the parent has rewritten the Application.
// A parent or an ApplicationSet undoes an edit of the Application, and a sync window would outlast the switch.
// So the API server refuses to start those syncs, for as long as the source is native and the time has not run out.

const NAME = 'unflap-hold';
const API = '/apis/admissionregistration.k8s.io/v1';
const POLICIES = `${API}/validatingadmissionpolicies`;
const BINDINGS = `${API}/validatingadmissionpolicybindings`;
const MOST_ATTEMPTS = 100;
const PAUSE_MS = 200;

/** When each hold ends, by the Application's uid. */
type Holds = Record<string, string>;

export function hasAutomatedSync(application: KubeObject): boolean {
  const automated = valueAt(application, ['spec', 'syncPolicy', 'automated']);
  return automated != null && valueAt(automated, ['enabled']) !== false;
}

export function uidOf(application: KubeObject): string {
  return stringAt(application, ['metadata', 'uid']) ?? '';
}

/** Lifts the holds of `released`, and those that have run out. Returns once the API server enforces the new ones. */
export async function setHolds(
  client: KubernetesClient,
  { held, released, until }: { held: readonly KubeObject[]; released: readonly KubeObject[]; until: string },
): Promise<void> {
  const freed = new Set(released.map(uidOf));
  const change = (before: Holds): Holds => ({
    ...Object.fromEntries(
      Object.entries(before).filter(([uid, end]) => !freed.has(uid) && Date.parse(end) > Date.now()),
    ),
    ...Object.fromEntries(held.map((application) => [uidOf(application), until])),
  });
  try {
    await repeatUntil(() => tryToUpdate(client, change), 'keeps changing');
  } catch (error) {
    if (!(error instanceof ApiError && [403, 404].includes(error.status))) throw error;
    throw new UnflapError(
      'cluster',
      'cannot change the hold on its automated sync, which takes Kubernetes 1.30 and the permission to write ' +
        'ValidatingAdmissionPolicies and their bindings. Turn automated sync off until it has moved, and run this again',
    );
  }
  for (const application of held) await repeatUntil(() => isHeld(client, application), 'has no effect');
}

async function repeatUntil(isDone: () => Promise<boolean>, failure: string): Promise<void> {
  for (let attempt = 1; !(await isDone()); attempt++) {
    if (attempt === MOST_ATTEMPTS) throw new UnflapError('cluster', `the ValidatingAdmissionPolicy ${NAME} ${failure}`);
    await sleep(PAUSE_MS);
  }
}

/** False if someone else wrote first. */
async function tryToUpdate(client: KubernetesClient, change: (holds: Holds) => Holds): Promise<boolean> {
  const { body: before } = await client.request('GET', `${POLICIES}/${NAME}`, { tolerate: [403, 404] });
  const resourceVersion = stringAt(before, ['metadata', 'resourceVersion']);
  const holds = change(JSON.parse(stringAt(listAt(before, ['spec', 'variables'])[0], ['expression']) ?? '{}'));
  const write = async (method: string, path: string, body?: Value): Promise<boolean> =>
    (await client.request(method, path, { body, tolerate: method === 'POST' ? [409] : [404, 409] })).status < 300;

  if (Object.keys(holds).length === 0) {
    if (!resourceVersion) return true;
    if (!(await write('DELETE', `${POLICIES}/${NAME}`, { preconditions: { resourceVersion } }))) return false;
    await write('DELETE', `${BINDINGS}/${NAME}`);
    return true;
  }
  const metadata = { name: NAME, labels: { 'app.kubernetes.io/managed-by': 'unflap' } };
  const policy = { metadata: { ...metadata, ...(resourceVersion && { resourceVersion }) }, spec: policySpec(holds) };
  if (!(await (resourceVersion ? write('PUT', `${POLICIES}/${NAME}`, policy) : write('POST', POLICIES, policy))))
    return false;
  await write('POST', BINDINGS, { metadata, spec: { policyName: NAME, validationActions: ['Deny'] } });
  return true;
}

function policySpec(holds: Holds): Fields {
  const rule = { apiGroups: ['argoproj.io'], apiVersions: ['*'], resources: ['applications'], operations: ['UPDATE'] };
  const variables = {
    holds: JSON.stringify(holds),
    end: 'variables.holds[?oldObject.metadata.uid].orValue("1970-01-01T00:00:00Z")',
    // A policy has no clock. The controller stamps each comparison.
    hasEnded: 'timestamp(object.?status.?reconciledAt.orValue("1970-01-01T00:00:00Z")) >= timestamp(variables.end)',
    // An operation can name the sources that were compared, which may be older than the spec's.
    isNative: `[object.spec, object.operation.sync].exists(holder,
      (size(holder.?sources.orValue([])) > 0 ? holder.sources : [holder.?source.orValue({})]).exists(source,
        !has(source.plugin) && (has(source.path) || has(source.chart))))`,
  };
  const startsAutomatedSync = '!has(oldObject.operation) && object.?operation.?initiatedBy.?automated.orValue(false)';
  const message =
    '"unflap adopt holds automated sync until this Application moves to the plugin, or until " + variables.end + ' +
    '". To lift the hold now, run it with --hold 0."';
  return {
    failurePolicy: 'Ignore',
    matchConstraints: { resourceRules: [rule] },
    matchConditions: [{ name: 'starts-automated-sync', expression: startsAutomatedSync }],
    variables: Object.entries(variables).map(([name, expression]) => ({ name, expression })),
    validations: [
      { expression: 'variables.hasEnded || !variables.isNative', messageExpression: message, reason: 'Invalid' },
    ],
  };
}

/** The API server takes a moment to load a policy. A dry run of an automated sync tells when it has. */
async function isHeld(client: KubernetesClient, application: KubeObject): Promise<boolean> {
  const path = applicationPath(application);
  // The policy passes over an Application whose sync is already running, and so does adopt.
  if (valueAt((await client.request('GET', path)).body, ['operation'])) return true;
  const body = { operation: { initiatedBy: { automated: true }, sync: { source: { repoURL: '', path: '.' } } } };
  const options = { body, contentType: 'application/merge-patch+json', tolerate: [422] };
  return (await client.request('PATCH', `${path}?dryRun=All`, options)).status === 422;
}

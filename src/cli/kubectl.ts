import { spawnSync } from 'node:child_process';
import { type Desired, whySkipped } from '../diff/diff.ts';
import { identify } from '../manifest/identity.ts';
import { readManifests } from '../manifest/read.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import { writeObjects } from '../manifest/write.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { checkInputSize, decodeText } from '../support/text.ts';

const OUTPUT = 'the output of kubectl';
/** kubectl fails over a kind that the cluster does not serve, and still prints the other objects. */
const UNSERVED_KIND = /no matches for kind|ensure CRDs are installed first/;

/** Reads the live form of each desired object that has one. kubectl is given their names, and nothing else. */
export function getLive(applications: readonly Desired[], context: string | undefined): Manifest[] {
  const references = applications.flatMap(({ normalized, namespace }) =>
    normalized.manifests.filter(({ object }) => !whySkipped(object)).map(({ object }) => reference(object, namespace)),
  );
  if (references.length === 0) return [];

  const args = ['get', '--filename=-', '--output=json', '--show-managed-fields', '--ignore-not-found'];
  const { status, stdout, stderr, error } = spawnSync('kubectl', context ? [...args, `--context=${context}`] : args, {
    input: writeObjects(references, 'json'),
    maxBuffer: limits.inputBytes,
  });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENOENT') throw new UnflapError('cluster', 'kubectl is not on PATH; install it, or give --live FILE');
  if (code === 'ENOBUFS') checkInputSize(Infinity, OUTPUT);

  const lines = String(stderr ?? '').split('\n');
  const problems = lines.filter((text) => text && !UNSERVED_KIND.test(text) && !/^(?:Warning:|[IWE]\d{4} )/.test(text));
  if (status !== 0 && (problems.length > 0 || !lines.some((text) => UNSERVED_KIND.test(text)))) {
    throw new UnflapError('cluster', `kubectl failed: ${problems[0] ?? messageOf(error ?? `exit code ${status}`)}`);
  }
  return readManifests(decodeText(stdout, OUTPUT), OUTPUT);
}

function reference(object: KubeObject, destination: string | undefined): KubeObject {
  const { name, namespace = destination } = identify(object);
  return { apiVersion: object.apiVersion, kind: object.kind, metadata: { name, ...(namespace && { namespace }) } };
}

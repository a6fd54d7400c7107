import { spawnSync } from 'node:child_process';
import { listAt, stringAt } from '../manifest/path.ts';
import { readManifests } from '../manifest/read.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import { writeObjects } from '../manifest/write.ts';
import { cachedIn } from '../support/cached.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { checkInputSize, decodeText } from '../support/text.ts';

const OUTPUT = 'the output of kubectl';

/** Those of the named objects that exist, with their managed fields. */
export function getObjects(references: readonly KubeObject[], context: string | undefined): Manifest[] {
  const flags = context ? [`--context=${context}`] : [];
  // kubectl fails over a kind that the cluster does not serve.
  const served = kubectl(['api-versions', ...flags]).split('\n');
  const kindsIn = cachedIn(new Map<string, unknown[]>(), (apiVersion) => {
    if (!served.includes(apiVersion)) return [];
    const list = JSON.parse(kubectl(['get', `--raw=/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`, ...flags]));
    return listAt(list, ['resources']).map((resource) => stringAt(resource, ['kind']));
  });
  const wanted = references.filter(({ apiVersion, kind }) => kindsIn(apiVersion).includes(kind));
  if (wanted.length === 0) return [];
  const args = ['get', '--filename=-', '--output=json', '--show-managed-fields', '--ignore-not-found', ...flags];
  return readManifests(kubectl(args, writeObjects(wanted, 'json')), OUTPUT);
}

function kubectl(args: readonly string[], input?: string): string {
  const { status, stdout, stderr, error } = spawnSync('kubectl', args, { input, maxBuffer: limits.inputBytes });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENOENT') throw new UnflapError('cluster', 'kubectl is not on PATH; install it, or give --live FILE');
  if (code === 'ENOBUFS') checkInputSize(Infinity, OUTPUT);
  if (status === 0) return decodeText(stdout, OUTPUT);
  const reason =
    String(stderr ?? '')
      .trim()
      .split('\n')
      .at(-1) || messageOf(error ?? `exit code ${status}`);
  throw new UnflapError('cluster', `kubectl failed: ${reason}`);
}

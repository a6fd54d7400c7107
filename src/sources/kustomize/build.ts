import { readManifests } from '../../manifest/read.ts';
import type { Manifest } from '../../manifest/value.ts';
import type { Source } from '../source.ts';
import { withWorkspace } from '../workspace.ts';

export function buildKustomization(source: Source): Promise<Manifest[]> {
  return withWorkspace(async (workspace) =>
    readManifests(await workspace.run('kustomize', ['build', source.directory])),
  );
}

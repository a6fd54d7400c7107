import type { Manifest } from '../manifest/value.ts';
import { kindOf, refuseEmpty } from './kind.ts';
import type { Source } from './source.ts';

/** The objects that Argo CD itself would render from the source. No file of the source changes. */
export async function renderSource(source: Source): Promise<Manifest[]> {
  switch (kindOf(source)) {
    case 'helm': {
      const { withHelm } = await import('./helm/prepare.ts');
      return withHelm(source, async (helm) => helm.read(await helm.template()));
    }
    case 'kustomize':
      return refuseEmpty(await (await import('./kustomize/build.ts')).buildKustomization(source), source);
    case 'directory':
      return refuseEmpty(await (await import('./directory.ts')).readDirectory(source), source);
  }
}

import type { Settings } from '../config/settings.ts';
import type { Application, ChangingField } from '../findings/subject.ts';
import { stringAt } from '../manifest/path.ts';
import { fieldLocator } from '../pipeline/locate.ts';
import type { Source } from '../sources/source.ts';
import type { Input } from './input.ts';

/** Renders an input, and gathers all that `check` can know about it. */
export async function applicationOf(input: Input, settings: Settings): Promise<Application> {
  const { name, namespace, spec, apiVersions } = input;
  const changingFields: ChangingField[] = [];
  const normalized = await settings.normalize(
    await input.render(async (source) => {
      const manifests = await (await import('../sources/render.ts')).renderSource(source);
      if (settings.isOn('changing-field')) changingFields.push(...(await changingFieldsOf(source)));
      return manifests;
    }),
  );
  return {
    name,
    namespace,
    spec,
    apiVersions,
    normalized,
    changingFields,
    cluster: clusterOf(input),
    isOn: settings.isOn,
    locate: fieldLocator(),
  };
}

async function changingFieldsOf(source: Source): Promise<ChangingField[]> {
  const { kindOf } = await import('../sources/kind.ts');
  if (kindOf(source) !== 'helm') return [];
  const { withHelm } = await import('../sources/helm/prepare.ts');
  return withHelm(source, (await import('../memory/changing-fields.ts')).changingFields);
}

/** Argo CD's own cluster goes by a name and by a URL. */
function clusterOf({ spec }: Input): string | undefined {
  const destination = stringAt(spec, ['destination', 'server']) || stringAt(spec, ['destination', 'name']);
  return destination === 'in-cluster' ? 'https://kubernetes.default.svc' : destination?.replace(/\/$/, '');
}

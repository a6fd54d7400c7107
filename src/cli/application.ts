import type { Settings } from '../config/settings.ts';
import type { Application } from '../findings/subject.ts';
import { stringAt } from '../manifest/path.ts';
import type { Input } from './input.ts';
import { fieldLocator } from './locate.ts';

/** Renders an input, and gathers all that `check` can know about it. */
export async function applicationOf(input: Input, settings: Settings): Promise<Application> {
  const { name, namespace, spec, apiVersions } = input;
  const normalized = await settings.normalize(await input.render());
  return {
    name,
    namespace,
    spec,
    apiVersions,
    normalized,
    cluster: clusterOf(input),
    isOn: settings.isOn,
    locate: fieldLocator(),
  };
}

/** Argo CD's own cluster goes by a name and by a URL. */
function clusterOf({ spec }: Input): string | undefined {
  const destination = stringAt(spec, ['destination', 'server']) || stringAt(spec, ['destination', 'name']);
  return destination === 'in-cluster' ? 'https://kubernetes.default.svc' : destination?.replace(/\/$/, '');
}

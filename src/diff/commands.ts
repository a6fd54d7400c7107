import { COMPARE_OPTIONS } from '../argocd/diff-mode.ts';
import { jsonPointer } from '../argocd/ignore-differences.ts';
import { groupKindOf, identify } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import { toJson, toYaml } from '../manifest/write.ts';
import type { Placement } from '../rules/evaluation.ts';
import type { Remedy } from './report.ts';

/** A remedy with nothing to paste. */
export function advice(title: string): Remedy {
  return { title, text: '' };
}

export const SERVER_SIDE_DIFF: Remedy = {
  title: 'Upgrade Argo CD, or turn on server-side diff in the Application:',
  text: toYaml({ metadata: { annotations: { [COMPARE_OPTIONS]: 'ServerSideDiff=true' } } }),
};

export const SET_LAST_APPLIED: Remedy = {
  title: 'The first sync through unflap would clear the live value. To keep it, run this before that sync:',
  text: 'unflap adopt APPLICATION\n',
};

/** A shell command, quoted so that a name from a manifest stays one argument. */
export function command(...words: string[]): string {
  const quote = (word: string): string => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return `${words.map(quote).join(' ')}\n`;
}

export function kubectlPatch(live: KubeObject, step: { op: string; path: Path; value?: Value }): string {
  const { name, namespace } = identify(live);
  const where = namespace ? ['-n', namespace] : [];
  const patch = toJson([{ ...step, path: jsonPointer(step.path) }]);
  return command(
    'kubectl',
    'patch',
    `${groupKindOf(live).toLowerCase()}/${name}`,
    ...where,
    '--type=json',
    '-p',
    patch,
  );
}

/** A sync of one object, so that it applies and prunes nothing else. */
export function syncOf(title: string, object: KubeObject, { name, declared }: Placement, ...flags: string[]): Remedy {
  if (!declared || !name) return advice(`${title}.`);
  const id = identify(object);
  const resource = `${id.group}:${id.kind}:${id.namespace ? `${id.namespace}/` : ''}${id.name}`;
  // Argo CD's command line spells an Application in another namespace with a slash.
  return {
    title: `${title}:`,
    text: command('argocd', 'app', 'sync', name.replace('_', '/'), '--resource', resource, ...flags),
  };
}

export function useUnflap({ declared }: Placement, isOnPlugin: boolean, object: KubeObject): Remedy {
  if (isOnPlugin) return advice(`Sync the ${object.kind} once more.`);
  const subject = declared ? 'the Application to unflap with "unflap migrate"' : 'its Application to unflap';
  return advice(`Move ${subject}, or make the same change in the source.`);
}

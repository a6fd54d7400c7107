import { posix } from 'node:path';
import { chartOf, isNative, textOf } from '../argocd/application.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { Fields } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import type { Placement } from '../rules/evaluation.ts';
import { CONFIG_FILE } from './layers.ts';

/** Configuration to paste, under a comment that names a place which this source has for it. */
export function configSnippet({ declared }: Placement, config: Fields): string {
  const text = toYaml(config);
  if (!declared) return `# In ${CONFIG_FILE}\n${text}`;
  const { source } = declared;
  const when = isNative(source) ? ', once the Application is on unflap' : '';
  const parameters = listAt(source, ['plugin', 'parameters']).map((parameter) => stringAt(parameter, ['name']));
  if (parameters.includes('config')) return `# In the source's plugin parameter "config"\n${text}`;
  // A chart from a Helm repository has no folder in Git.
  if (chartOf(source) || parameters.includes('chart')) {
    return `# In the source's plugin.parameters${when}\n${toYaml([{ name: 'config', string: text }])}`;
  }
  const file = posix.join(textOf(source, 'path'), CONFIG_FILE);
  return `# In ${file.replace(/\s/g, ' ')}${when}\n${text}`;
}

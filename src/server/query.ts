import { inputFlags } from '../cli/input.ts';
import { settingsFlags } from '../cli/settings.ts';
import { splitNames } from '../config/switches.ts';
import { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import type { ServeFlags } from './flags.ts';

/** The flags that a request may set. None of them names a path or reaches a renderer. */
export const switchOptions = { enable: settingsFlags.enable, disable: settingsFlags.disable };
export const uploadOptions = {
  ...switchOptions,
  namespace: inputFlags.namespace,
  'kube-version': inputFlags['kube-version'],
  'api-versions': inputFlags['api-versions'],
  'allow-empty': inputFlags['allow-empty'],
};

/** Lays a request's query over the flags that the server was started with. */
export function applyQuery(flags: ServeFlags, url: string, allowed: typeof switchOptions): ServeFlags {
  const query = new URL(url, 'http://localhost').searchParams;
  const unknown = [...query.keys()].find((name) => !Object.hasOwn(allowed, name));
  if (unknown !== undefined) throw new UnflapError('usage', unknownName('option', unknown, Object.keys(allowed)));

  const list = (name: keyof typeof uploadOptions): string[] => query.getAll(name).flatMap(splitNames);
  const given = (values: string[] = []): string[] => values.flatMap(splitNames);
  const enable = list('enable');
  return {
    ...flags,
    enable: [...given(flags.enable), ...enable],
    disable: [...given(flags.disable).filter((name) => !enable.includes(name)), ...list('disable')],
    namespace: list('namespace').at(-1) ?? flags.namespace,
    'kube-version': list('kube-version').at(-1) ?? flags['kube-version'],
    'api-versions': query.has('api-versions') ? list('api-versions') : flags['api-versions'],
    'allow-empty': query.has('allow-empty') ? query.get('allow-empty') === 'true' : flags['allow-empty'],
  };
}

import type { Settings } from '../config/settings.ts';
import type { Application } from '../findings/subject.ts';
import type { Input } from './input.ts';
import { fieldLocator } from './locate.ts';

/** Renders an input, and gathers all that `check` can know about it. */
export async function applicationOf(input: Input, settings: Settings): Promise<Application> {
  const { name, namespace, apiVersions } = input;
  const normalized = await settings.normalize(await input.render());
  return { name, namespace, apiVersions, normalized, locate: fieldLocator() };
}

import { isApplicationSet, isMigrated, sourcesOf } from '../argocd/application.ts';
import { EACH, type Path, select, valueAt } from '../manifest/path.ts';
import { type Fields, isFields, type KubeObject } from '../manifest/value.ts';
import type { Layout } from './entry.ts';
import type { YamlText } from './yaml-text.ts';

/** An Application's spec, or one of an ApplicationSet's templates for it. */
export interface Site {
  readonly path: Path;
  readonly spec: Fields;
}

/** The object's own spec or template comes first. Argo CD ignores the templates of nested generators. */
export function sitesOf(object: KubeObject): Site[] {
  const patterns = isApplicationSet(object)
    ? [['spec', 'template', 'spec'], ['spec', 'generators', EACH, EACH, 'template', 'spec'] as const]
    : [['spec']];
  return patterns
    .flatMap((pattern) => select(object, pattern))
    .flatMap(({ path, value }) => (isFields(value) ? [{ path, spec: value }] : []));
}

/** A generator's `source` is merged with the template's, and has its plugin unless it names one. */
export function inheritedSource(object: KubeObject, { path, spec }: Site): Fields | undefined {
  const inherited = valueAt(object, ['spec', 'template', 'spec', 'source']);
  return path.includes('generators') && spec.source && !spec.sources && isFields(inherited) ? inherited : undefined;
}

/** The sources that the plugin renders, a generator's with the fields that it inherits. */
export function migratedSources(object: KubeObject): Fields[] {
  const completed = (source: Fields, site: Site): Fields => ({
    ...inheritedSource(object, site),
    ...Object.fromEntries(Object.entries(source).filter(([, value]) => value)),
  });
  return sitesOf(object)
    .flatMap((site) => sourcesOf(site.spec).map((source) => completed(source, site)))
    .filter(isMigrated);
}

/** The `source` or `sources` field of a site, while it is rewritten. */
export interface Rewrite {
  readonly object: KubeObject;
  readonly site: Site;
  /** The sources before the rewrite. */
  readonly sources: readonly Fields[];
  readonly yaml: YamlText;
  readonly layout: Layout;
}

export function sourcePath({ yaml }: Rewrite, index: number): Path {
  return yaml.has(['source']) ? ['source'] : ['sources', index];
}

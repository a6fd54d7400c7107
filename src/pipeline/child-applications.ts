import { isApplication, isApplicationSet, sourcesOf, textOf } from '../argocd/application.ts';
import { normalizeRepoUrl } from '../argocd/repo-url.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import { migratedSpec } from '../migrate/object.ts';
import { sitesOf } from '../migrate/site.ts';
import type { Surroundings } from '../rules/draft.ts';
import { childApplications } from '../rules/opt-in/child-applications.ts';
import { UnflapError } from '../support/errors.ts';
import { type Input, isSource } from './input.ts';

/** What the rule child-applications needs from `migrate`, which the rules cannot import. */
export function childMigrator({ parts }: Input, manifests: readonly Manifest[]): Surroundings['migratedSpec'] {
  const parent = parts.find(isSource);
  const objects = manifests.map(({ object }) => object);

  /** The child's files can be checked only if they are in the parent's repository, and Argo CD sent all of it. */
  function rootFor(child: KubeObject): string | undefined {
    if (!parent || parent.repository.part) return undefined;
    const inGit = sitesOf(child).flatMap(({ spec }) => sourcesOf(spec).filter(({ path }) => path));
    const home = normalizeRepoUrl(parent.app.repoURL);
    return inGit.every((source) => normalizeRepoUrl(textOf(source, 'repoURL')) === home)
      ? parent.repository.root
      : undefined;
  }

  return (child) => {
    if (!isApplication(child) && !isApplicationSet(child)) return undefined;
    try {
      return migratedSpec(child, { root: rootFor(child), objects });
    } catch (error) {
      if (!(error instanceof UnflapError)) throw error;
      const remedy = `To leave it native, give it the annotation "unflap/disable: ${childApplications.name}"`;
      throw new UnflapError(error.code, `the rule ${childApplications.name} cannot move ${error.reason}.\n${remedy}`);
    }
  };
}

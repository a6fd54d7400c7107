import { isNeverApplied } from '../argocd/hooks.ts';
import { isEncrypted } from '../manifest/encrypted.ts';
import { groupKindOf, identify } from '../manifest/identity.ts';
import { stringAt } from '../manifest/path.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import type { NormalizedManifest } from '../rules/normalize.ts';
import type { KindSchema } from '../schema/model.ts';

/** An object that is being checked, with its Application and its cluster. */
export interface Subject extends NormalizedManifest {
  readonly application: Evaluation;
  /** Its place among the Application's manifests. */
  readonly index: number;
  readonly kind: KindSchema;
  /** Such as `Deployment.apps`. */
  readonly groupKind: string;
  /** Where it ends up. Empty if that is not known, or if its kind has no namespace. */
  readonly namespace: string;
  /** Empty for an object whose name the server generates. */
  readonly name: string;
  readonly cluster: Cluster;
}

/** Everything that the Applications send to one cluster, in order. */
export class Cluster {
  readonly all: Subject[] = [];
  readonly #subjects = new Map<string, Subject[]>();

  add(subject: Subject): void {
    const { groupKind, namespace, name } = subject;
    this.all.push(subject);
    for (const key of name ? [groupKind, `${groupKind}/${namespace}/${name}`] : [groupKind]) {
      const subjects = this.#subjects.get(key) ?? [];
      this.#subjects.set(key, subjects);
      subjects.push(subject);
    }
  }

  ofKind(groupKind: string): readonly Subject[] {
    return this.#subjects.get(groupKind) ?? [];
  }

  /** Every definition of one resource. Argo CD applies the last. */
  named(groupKind: string, namespace: string, name: string): readonly Subject[] {
    return this.#subjects.get(`${groupKind}/${namespace}/${name}`) ?? [];
  }
}

export function isSameApplication({ application: one }: Subject, { application: other }: Subject): boolean {
  return one === other || (one.name !== undefined && one.name === other.name);
}

/** Leaves out what Argo CD never applies, and what is encrypted. */
export function subjectsOf(applications: readonly Evaluation[]): Subject[] {
  const clusters = new Map<string | undefined, Cluster>();
  return applications.flatMap((application) => {
    const { manifests, catalog } = application.normalized;
    const cluster = clusters.get(application.cluster) ?? new Cluster();
    clusters.set(application.cluster, cluster);

    return manifests.flatMap((manifest, index) => {
      const { object } = manifest;
      if (isNeverApplied(object) || isEncrypted(object)) return [];
      const kind = catalog.kindOf(object);
      const namespace = kind.namespaced === false ? '' : (identify(object).namespace ?? application.namespace ?? '');
      const name = stringAt(object, ['metadata', 'name']) ?? '';
      const subject = {
        ...manifest,
        application,
        index,
        kind,
        groupKind: groupKindOf(object),
        namespace,
        name,
        cluster,
      };
      cluster.add(subject);
      return [subject];
    });
  });
}

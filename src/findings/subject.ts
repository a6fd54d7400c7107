import { isNeverApplied } from '../argocd/hooks.ts';
import type { FindingName } from '../config/finding-names.ts';
import { isEncrypted } from '../manifest/encrypted.ts';
import { groupKindOf, identify, type ObjectId } from '../manifest/identity.ts';
import { type Path, stringAt } from '../manifest/path.ts';
import type { Fields, KubeObject } from '../manifest/value.ts';
import type { Normalized, NormalizedManifest } from '../rules/normalize.ts';
import type { KindSchema } from '../schema/model.ts';
import type { Location } from '../support/errors.ts';

/** One Application, or one source of it, and what is known about its destination. */
export interface Application {
  readonly normalized: Normalized;
  /** The sources of one Application have the same name. */
  readonly name?: string;
  /** Where an object that names no namespace goes. */
  readonly namespace?: string;
  /** Applications on different clusters cannot collide. */
  readonly cluster?: string;
  /** What the cluster serves, as `group/version` or `group/version/Kind`. */
  readonly apiVersions?: readonly string[];
  /** The Application's own `spec`, for its sync options and `ignoreDifferences`. */
  readonly spec?: Fields;
  readonly changingFields?: readonly ChangingField[];
  /** By default every finding is on. */
  isOn?(finding: FindingName, object: KubeObject): boolean;
  /** Finds a field in the file that its object came from. */
  locate?(origin: Location, path: Path): SourceField | undefined;
}

/** A field that differed between two renders of the same inputs. */
export interface ChangingField {
  readonly object: ObjectId;
  readonly origin: Location;
  readonly path: Path;
  /** It keeps its value when the Application's inputs change. */
  readonly survives: boolean;
}

export interface SourceField {
  readonly location: Location;
  /** A scalar as it is written, such as `yes` or `0755`. */
  readonly spelling?: string;
}

/** An object under examination. */
export interface Subject extends NormalizedManifest {
  readonly application: Application;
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

  /** Of several, Argo CD applies the last. */
  named(groupKind: string, namespace: string, name: string): readonly Subject[] {
    return this.#subjects.get(`${groupKind}/${namespace}/${name}`) ?? [];
  }
}

export function isSameApplication({ application: one }: Subject, { application: other }: Subject): boolean {
  return one === other || (one.name !== undefined && one.name === other.name);
}

/** Leaves out what Argo CD never applies, and what is encrypted. */
export function subjectsOf(applications: readonly Application[]): Subject[] {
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

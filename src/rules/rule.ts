import type { DiffMode } from '../argocd/diff-mode.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Schema } from '../schema/model.ts';
import type { Change, Draft } from './draft.ts';

export interface Rule {
  /** The name that users enable and disable it by. */
  readonly name: string;
  /** What it does, in one line. */
  readonly description: string;
  /** What the cluster does, what Argo CD then shows, and whether behaviour changes. */
  readonly reason: string;
  /** A rule with a risk is off unless the user enables it. */
  readonly risk?: string;
  /** If set, the rule runs only on objects of this API group. */
  readonly group?: string;
  apply(draft: Draft): void;
  /** The modes in which Argo CD is OutOfSync, or fails, without this change. By default all. */
  mattersIn?(change: Change, facts: ChangeFacts): readonly DiffMode[];
}

/** What is known about the rendered object and the changed field. */
export interface ChangeFacts {
  readonly object: KubeObject;
  readonly isBuiltIn: boolean;
  /** Argo CD has a Go type for the kind. */
  readonly hasType: boolean;
  /** Argo CD also knows every field of the object, so it drops empty values and normalizes quantities itself. */
  readonly argoNormalizes: boolean;
  /** Absent for a field that the kind does not have. */
  readonly schema: Schema | undefined;
}

import { createHmac, randomBytes } from 'node:crypto';
import type { Cause } from '../argocd/causes.ts';
import { type ExplainedObject, explain } from '../explain/explain.ts';
import { check, type Finding } from '../findings/check.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { MASK, maskObject } from '../manifest/mask.ts';
import { toJson } from '../manifest/write.ts';
import type { Change } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { formatLocation } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import type { Comparison, LiveState } from './comparison.ts';
import { forgoneChanges } from './forgone.ts';
import { describeRules, type RuleState } from './rules.ts';

/** All that the page shows. It holds no Secret's value, and values are text, as a browser would round long integers. */
export interface Preview extends Omit<Comparison, 'objects'> {
  readonly rules: readonly RuleState[];
  readonly objects: readonly PreviewObject[];
}

export interface PreviewObject {
  readonly id: ObjectId;
  readonly application?: string;
  readonly origin: string;
  /** JSON. Absent for an object that is only in the cluster. */
  readonly rendered?: string;
  /** JSON. Absent when no rule changed the object. */
  readonly normalized?: string;
  /** Of an object with masked values: shows that one of them was edited. */
  readonly fingerprint?: string;
  readonly causes: readonly Cause[];
  readonly changes: readonly LabelledChange[];
  /** What the default rules that are turned off would have changed. */
  readonly forgone: readonly LabelledChange[];
  readonly generated: readonly GeneratedField[];
  readonly findings: readonly Finding[];
  readonly live?: LiveState;
}

export type LabelledChange = Pick<Change, 'rule' | 'path'>;
export type GeneratedField = ExplainedObject['generated'][number];

/** Without a key, a fingerprint would let a weak password be guessed. */
const FINGERPRINT_KEY = randomBytes(32);

export function preview(
  evaluations: readonly Evaluation[],
  { objects: live = [], ...comparison }: Comparison = {},
): Preview {
  const explanationsOf = byObject(explain(evaluations).objects);
  // Generated values have a section of their own.
  const findingsOf = byObject(check(evaluations).findings.filter(({ name }) => name !== 'changing-field'));

  function objectsOf(evaluation: Evaluation): PreviewObject[] {
    const forgone = forgoneChanges(evaluation);
    return evaluation.normalized.manifests.map(({ object, rendered, origin, changes }, index) => {
      const about = { application: evaluation.name, index, object: identify(object) };
      const shown = toJson(maskObject(rendered));
      return {
        id: about.object,
        application: about.application,
        origin: formatLocation(origin),
        rendered: shown,
        normalized: changes.length > 0 ? toJson(maskObject(object)) : undefined,
        fingerprint: shown.includes(MASK) ? fingerprintOf(toJson(rendered)) : undefined,
        causes: explanationsOf(about).flatMap(({ causes }) => causes),
        changes: changes.map(label),
        forgone: forgone[index]?.map(label) ?? [],
        generated: explanationsOf(about).flatMap(({ generated }) => generated),
        findings: findingsOf(about),
      };
    });
  }

  const desired = evaluations.flatMap(objectsOf).map((object, position) => ({ ...object, live: live[position] }));
  const leftOver = live.slice(desired.length).map(
    (extra): PreviewObject => ({
      ...{ id: extra.object, origin: formatLocation(extra.origin), live: extra },
      ...{ causes: [], changes: [], forgone: [], generated: [], findings: [] },
    }),
  );
  return { rules: describeRules(evaluations), objects: [...desired, ...leftOver], ...comparison };
}

type About = Pick<Finding, 'application' | 'index' | 'object'>;

function byObject<T extends About>(entries: readonly T[]): (about: About) => T[] {
  // The sources of one Application share its name, and each counts its objects from 0.
  const keyOf = ({ application, index, object }: About): string => JSON.stringify([application, index, object]);
  const groups = groupBy(entries, keyOf);
  return (about) => groups.get(keyOf(about)) ?? [];
}

function fingerprintOf(text: string): string {
  return createHmac('sha256', FINGERPRINT_KEY).update(text).digest('base64');
}

function label({ rule, path }: Change): LabelledChange {
  return { rule, path };
}

import type { Cause } from '../argocd/causes.ts';
import { diff } from '../diff/diff.ts';
import type { Difference, ObjectDiff } from '../diff/report.ts';
import { explain } from '../explain/explain.ts';
import { check, type Finding } from '../findings/check.ts';
import { identify, type ObjectId } from '../manifest/identity.ts';
import { maskObject } from '../manifest/mask.ts';
import type { Manifest, Value } from '../manifest/value.ts';
import { toJson, toYaml } from '../manifest/write.ts';
import { evaluateAll } from '../pipeline/evaluate.ts';
import type { Input } from '../pipeline/input.ts';
import type { PipelineOptions } from '../pipeline/options.ts';
import type { Change } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { formatLocation } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import { describeRules, type RuleState } from './rules.ts';

/** All that the page shows. It holds no Secret's value, and values are text, as a browser would round long integers. */
export interface Preview {
  readonly rules: readonly RuleState[];
  readonly objects: readonly PreviewObject[];
  readonly hasLive: boolean;
}

export interface PreviewObject {
  readonly id: ObjectId;
  readonly application?: string;
  readonly origin: string;
  /** JSON. Absent for an object that is only in the cluster. */
  readonly rendered?: string;
  /** JSON. Absent when no rule changed the object. */
  readonly normalized?: string;
  readonly causes: readonly Cause[];
  readonly changes: readonly LabelledChange[];
  /** What the default rules that are turned off would have changed. */
  readonly forgone: readonly LabelledChange[];
  readonly findings: readonly Finding[];
  readonly live?: LiveState;
}

export type LabelledChange = Pick<Change, 'rule' | 'path'>;

export interface LiveState extends Pick<ObjectDiff, 'status' | 'notes'> {
  /** Their values are YAML. */
  readonly differences: readonly (Difference & { readonly desired?: string; readonly live?: string })[];
}

export async function preview(
  inputs: readonly Input[],
  options: PipelineOptions,
  liveObjects?: readonly Manifest[],
): Promise<Preview> {
  const evaluations = await evaluateAll(inputs, options);
  const rules = describeRules(evaluations);
  const manifests = evaluations.flatMap(({ name, normalized }) =>
    normalized.manifests.map((manifest, index) => ({
      manifest,
      about: { application: name, index, object: identify(manifest.object) },
    })),
  );
  const explanationsOf = byObject(explain(evaluations).objects);
  const findingsOf = byObject(check(evaluations).findings);
  const forgone = await forgoneChanges(inputs, options, evaluations, rules);
  const live = liveObjects ? diff(evaluations, liveObjects).objects : [];

  const desired = manifests.map(
    ({ manifest, about }, position): PreviewObject => ({
      id: about.object,
      application: about.application,
      origin: formatLocation(manifest.origin),
      rendered: toJson(maskObject(manifest.rendered)),
      normalized: manifest.changes.length > 0 ? toJson(maskObject(manifest.object)) : undefined,
      causes: explanationsOf(about).flatMap(({ causes }) => causes),
      changes: manifest.changes.map(label),
      forgone: forgone[position] ?? [],
      findings: findingsOf(about),
      live: live[position] && liveState(live[position]),
    }),
  );
  const leftOver = live.slice(desired.length).map(
    (extra): PreviewObject => ({
      ...{ id: extra.object, origin: formatLocation(extra.origin), live: liveState(extra) },
      ...{ causes: [], changes: [], forgone: [], findings: [] },
    }),
  );
  return { rules, objects: [...desired, ...leftOver], hasLive: liveObjects !== undefined };
}

type About = Pick<Finding, 'application' | 'index' | 'object'>;

function byObject<T extends About>(entries: readonly T[]): (about: About) => T[] {
  // The sources of one Application share its name, and each counts its objects from 0.
  const keyOf = ({ application, index, object }: About): string => JSON.stringify([application, index, object]);
  const groups = groupBy(entries, keyOf);
  return (about) => groups.get(keyOf(about)) ?? [];
}

/** A rule that is off leaves work in the output. Running it over that output finds the work, for each object. */
async function forgoneChanges(
  inputs: readonly Input[],
  options: PipelineOptions,
  evaluations: readonly Evaluation[],
  rules: readonly RuleState[],
): Promise<LabelledChange[][]> {
  const enable = rules.filter(({ enabled, risk }) => !enabled && !risk).map(({ name }) => name);
  if (enable.length === 0) return [];
  const outputs = inputs.map((input, at) => ({
    ...input,
    rendered: { manifests: evaluations[at]?.normalized.manifests ?? [] },
  }));
  const again = await evaluateAll(outputs, { ...options, enable, disable: [] });
  return again
    .flatMap(({ normalized }) => normalized.manifests)
    .map(({ changes }) => changes.filter(({ rule }) => enable.includes(rule)).map(label));
}

function label({ rule, path }: Change): LabelledChange {
  return { rule, path };
}

function liveState({ status, notes, differences }: ObjectDiff): LiveState {
  const show = (value: Value | undefined): string | undefined => (value === undefined ? value : toYaml(value));
  return {
    status,
    notes,
    differences: differences.map((each) => ({ ...each, desired: show(each.desired), live: show(each.live) })),
  };
}

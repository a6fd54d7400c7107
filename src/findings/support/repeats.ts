import { childAt } from '../../manifest/path.ts';
import type { Repeat } from '../../schema/repeats.ts';
import { type Node, pathOf } from '../../schema/walk.ts';
import type { Remedy } from '../diagnosis.ts';
import type { Subject } from '../subject.ts';
import { fieldSnippet } from './remedies.ts';

export const SERVER_SIDE_APPLY_REFUSES = 'Server-side apply refuses the object';

export function isEnv({ schema }: Node): boolean {
  return schema?.items?.name === 'EnvVar';
}

export function isPorts({ schema }: Node): boolean {
  return schema?.items?.name === 'ContainerPort' || schema?.items?.name === 'ServicePort';
}

export function keepOne(list: Node, { first }: Repeat, subject: Subject): Remedy {
  return {
    text: 'Change this item, or delete it and keep only the first:',
    snippet: fieldSnippet(subject, [...pathOf(list), first], childAt(list.value, first) ?? null),
  };
}

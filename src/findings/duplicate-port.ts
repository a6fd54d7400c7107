import { usesServerSideApply } from '../argocd/diff-mode.ts';
import { repeatsIn } from '../schema/repeats.ts';
import { pathOf } from '../schema/walk.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isPorts, keepOne, SERVER_SIDE_APPLY_REFUSES } from './support/repeats.ts';

export const duplicatePort: Diagnosis = {
  name: 'duplicate-port',
  ofField(node, subject) {
    if (!isPorts(node)) return undefined;
    const sameNumber = repeatsIn(node);
    const sameName = repeatsIn(node, ['name']);
    const repeats = new Map([...sameNumber, ...sameName].map((repeat) => [repeat.index, repeat]));
    // The server only warns of a container's port that is there twice.
    const isTolerated = node.schema?.items?.name === 'ContainerPort' && sameName.length === 0;
    return [...repeats.values()].map((repeat) => ({
      path: [...pathOf(node), repeat.index],
      severity: isTolerated && !usesServerSideApply(subject.object, subject.application.spec) ? 'warning' : 'error',
      message: `ports[${repeat.first}] already has ${repeat.identity}.`,
      consequence: isTolerated
        ? `${SERVER_SIDE_APPLY_REFUSES}, and client-side apply cannot tell the two apart.`
        : 'The cluster refuses the object, and the sync fails.',
      remedy: keepOne(node, repeat, subject),
    }));
  },
};

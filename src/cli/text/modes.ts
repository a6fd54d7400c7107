import type { DiffMode } from '../../argocd/diff-mode.ts';

/** As users set them in Argo CD. */
export const MODE_NAMES: Record<DiffMode, string> = {
  'client-side': 'client-side apply',
  'server-side-apply': 'ServerSideApply=true',
  'server-side-diff': 'ServerSideDiff=true',
};

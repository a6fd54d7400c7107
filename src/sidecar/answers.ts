import { LRUCache } from 'lru-cache';
import { holds } from '../memory/receipt.ts';
import { sidecarMemory } from '../memory/settings.ts';
import type { ClusterFacts } from '../plugin/cluster.ts';
import { digest } from '../support/digest.ts';
import { areUnchanged } from './file-digests.ts';
import type { Rendered } from './job.ts';
import type { Request } from './upload.ts';

/** What a render was made from, as far as the server can tell without one. */
export interface Circumstances {
  readonly request: Request;
  /** The digest of the source's files. */
  readonly content: string;
  readonly cluster: ClusterFacts | undefined;
}

interface Kept {
  readonly rendered: Rendered;
  readonly fingerprint: string;
}

/** The revision counts only where it was used. Git's credentials, new on each call, serve only unrepeatable renders. */
const NOT_IN_KEY = /^(?:ARGOCD_APP_REVISION(?:_SHORT(?:_8)?)?$|GIT_|ARGOCD_GIT_)/;
const COMMIT = /^[\da-f]{40}(?:[\da-f]{24})?$/;
const ENTRY_OVERHEAD_BYTES = 4096;

/** The last output of each source, in memory. The least recently used go first. */
export class Answers {
  readonly #kept: LRUCache<string, Kept>;

  constructor(mostBytes: number) {
    this.#kept = new LRUCache({
      maxSize: Math.max(mostBytes, 1),
      sizeCalculation: ({ rendered }) => rendered.output.length + ENTRY_OVERHEAD_BYTES,
    });
  }

  get bytes(): number {
    return this.#kept.calculatedSize;
  }

  /** The output that a render would give now, if it is known. */
  async find(circumstances: Circumstances): Promise<Rendered | undefined> {
    const kept = this.#kept.get(keyOf(circumstances.request));
    if (!kept) return undefined;
    const { rendered, fingerprint } = kept;
    const { reuse, receipt, report } = rendered;
    if (!reuse || fingerprint !== fingerprintOf(circumstances, reuse.usesRevision)) return undefined;
    if (
      !areUnchanged(reuse) ||
      (receipt && !(await holds(receipt, sidecarMemory(process.env), circumstances.cluster?.match)))
    )
      return undefined;
    return { ...rendered, report: { ...report, generated: [], renewed: [] } };
  }

  keep(circumstances: Circumstances, rendered: Rendered): void {
    const key = keyOf(circumstances.request);
    if (!rendered.reuse) this.#kept.delete(key);
    else this.#kept.set(key, { rendered, fingerprint: fingerprintOf(circumstances, rendered.reuse.usesRevision) });
  }
}

/** Whether the request is for what an Application deploys, and not a preview or a validation. */
export function isTracked(cluster: ClusterFacts | undefined): boolean {
  return !cluster || (cluster.match.kind === 'matched' && !cluster.match.isPreview);
}

function keyOf({ path, env }: Request): string {
  return digest([path, ...Object.entries(env).flatMap((variable) => (NOT_IN_KEY.test(variable[0]) ? [] : variable))]);
}

/** Only one tracked commit is like another. A preview's values are its own, and other revisions change the render. */
function fingerprintOf({ request, content, cluster }: Circumstances, usesRevision: boolean): string {
  const revision = request.env.ARGOCD_APP_REVISION ?? '';
  const isAnyCommit = !usesRevision && isTracked(cluster) && COMMIT.test(revision);
  return JSON.stringify([content, cluster?.fingerprint, isAnyCommit || revision]);
}

import { LRUCache } from 'lru-cache';
import { isTrackedRequest } from '../argocd/live-application.ts';
import { holds } from '../memory/receipt.ts';
import { sidecarMemory } from '../memory/settings.ts';
import type { ClusterFacts } from '../plugin/cluster.ts';
import { digest } from '../support/digest.ts';
import { areUnchanged } from './file-digests.ts';
import type { Rendered } from './job.ts';
import type { Request } from './upload.ts';

/** The inputs of a render that the server knows without rendering. */
export interface RenderInputs {
  readonly request: Request;
  /** The digest of the source's files. */
  readonly content: string;
  readonly cluster: ClusterFacts | undefined;
}

interface Kept {
  readonly rendered: Rendered;
  readonly fingerprint: string;
}

/**
 * The fingerprint covers the revision. Git's credentials change on each call, and renders that use them are not cached.
 */
const NOT_IN_KEY = /^(?:ARGOCD_APP_REVISION(?:_SHORT(?:_8)?)?$|GIT_|ARGOCD_GIT_)/;
const COMMIT = /^[\da-f]{40}(?:[\da-f]{24})?$/;
const ENTRY_OVERHEAD_BYTES = 4096;

/** The last output of each source, in memory. The least recently used are evicted first. */
export class OutputCache {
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
  async find(inputs: RenderInputs): Promise<Rendered | undefined> {
    const kept = this.#kept.get(keyOf(inputs.request));
    if (!kept) return undefined;
    const { rendered, fingerprint } = kept;
    const { reuse, receipt, report } = rendered;
    if (!reuse || fingerprint !== fingerprintOf(inputs, reuse.usesRevision)) return undefined;
    if (!areUnchanged(reuse) || (receipt && !(await holds(receipt, sidecarMemory(process.env), inputs.cluster?.match))))
      return undefined;
    return { ...rendered, report: { ...report, generated: [], renewed: [] } };
  }

  keep(inputs: RenderInputs, rendered: Rendered): void {
    const key = keyOf(inputs.request);
    if (!rendered.reuse) this.#kept.delete(key);
    else this.#kept.set(key, { rendered, fingerprint: fingerprintOf(inputs, rendered.reuse.usesRevision) });
  }
}

function keyOf({ path, env }: Request): string {
  return digest([path, ...Object.entries(env).flatMap((variable) => (NOT_IN_KEY.test(variable[0]) ? [] : variable))]);
}

/**
 * The revision is left out only for a tracked commit that the render did not use. A preview has its own generated
 * values.
 */
function fingerprintOf({ request, content, cluster }: RenderInputs, usesRevision: boolean): string {
  const revision = request.env.ARGOCD_APP_REVISION ?? '';
  const isAnyCommit = !usesRevision && isTrackedRequest(cluster?.match) && COMMIT.test(revision);
  return JSON.stringify([content, cluster?.fingerprint, isAnyCommit || revision]);
}

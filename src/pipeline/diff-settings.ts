import { COMPARE_OPTIONS } from '../argocd/diff-mode.ts';
import { type DiffSettings, diffSettingsIn } from '../argocd/diff-settings.ts';
import { usesJq } from '../argocd/ignored-fields.ts';
import type { KubernetesClient } from '../kubernetes/client.ts';
import { annotation } from '../manifest/identity.ts';
import { childAt, listAt } from '../manifest/path.ts';
import { type Fields, isFields } from '../manifest/value.ts';
import type { Evaluation } from '../rules/evaluation.ts';

/** Argo CD's diff settings, from its ConfigMaps. Gives the defaults if those are missing or forbidden. */
export async function readDiffSettings(client: KubernetesClient, namespace: string): Promise<DiffSettings> {
  async function dataOf(name: string): Promise<Fields> {
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/configmaps/${name}`;
    const data = childAt((await client.request('GET', path, { tolerate: [403, 404] })).body, 'data');
    return isFields(data) ? data : {};
  }
  return diffSettingsIn(...(await Promise.all([dataOf('argocd-cm'), dataOf('argocd-cmd-params-cm')])));
}

/** The evaluation as if its Application stated these settings itself. One without an Application stays as it is. */
export async function withDiffSettings(evaluation: Evaluation, settings: DiffSettings): Promise<Evaluation> {
  if (!evaluation.declared) return evaluation;
  const { application, source } = evaluation.declared;
  const ignoreDifferences = [...listAt(evaluation.spec, ['ignoreDifferences']), ...settings.ignoreDifferences];
  const spec = { ...evaluation.spec, ignoreDifferences };
  // The Application's own ServerSideDiff=false still wins.
  const options = [annotation(application, COMPARE_OPTIONS), settings.serverSideDiff && 'ServerSideDiff=true'];
  const metadata = application.metadata as Fields;
  const annotations = { ...(metadata.annotations as Fields), [COMPARE_OPTIONS]: options.filter(Boolean).join() };
  return {
    ...evaluation,
    spec,
    declared: { source, application: { ...application, metadata: { ...metadata, annotations } } },
    jq: usesJq(spec) ? await (await import('./jq.ts')).openJq() : undefined,
  };
}

import type { Rule } from '../rule.ts';
import { argoRollouts } from './argo-rollouts.ts';
import { argocdApplications } from './argocd-applications.ts';
import { certManager } from './cert-manager.ts';
import { cloudNativePg } from './cloudnative-pg.ts';
import { crossplane } from './crossplane.ts';
import { externalSecrets } from './external-secrets.ts';
import { keda } from './keda.ts';
import { kyverno } from './kyverno.ts';
import { prometheusOperator } from './prometheus-operator.ts';

export function readyMadeSets(argocdVersion?: string): Rule[] {
  return [
    argocdApplications(argocdVersion),
    argoRollouts,
    certManager,
    cloudNativePg,
    crossplane,
    externalSecrets,
    keda,
    kyverno,
    prometheusOperator,
  ].flat();
}

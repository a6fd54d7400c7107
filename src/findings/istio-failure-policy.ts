import { EACH, select, stringAt } from '../manifest/path.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isCompared } from './support/application.ts';
import { ignoreField } from './support/remedies.ts';

export const istioFailurePolicy: Diagnosis = {
  name: 'istio-failure-policy',
  ofObject(subject) {
    const { object, groupKind } = subject;
    if (groupKind !== 'ValidatingWebhookConfiguration.admissionregistration.k8s.io') return undefined;
    const paths = select(object, ['webhooks', EACH])
      .filter(({ value }) => /(?:^|\.)validation\.istio\.io$/.test(stringAt(value, ['name']) ?? ''))
      .map(({ path }) => [...path, 'failurePolicy'])
      .filter((path) => stringAt(object, path) === 'Ignore' && isCompared(subject, path));
    return paths.map((path) => ({
      path,
      severity: 'warning',
      message: 'istiod changes this from Ignore to Fail once it is ready.',
      consequence: 'The webhook stays OutOfSync, and each sync lets invalid Istio configuration in for a moment.',
      remedy: { text: 'Have Argo CD ignore the field.', snippet: ignoreField(subject, path) },
    }));
  },
};

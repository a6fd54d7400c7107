import type { Rule } from '../rule.ts';
import { autoscaledReplicas } from './autoscaled-replicas.ts';
import { childApplications } from './child-applications.ts';
import { duplicateEnv } from './duplicate-env.ts';
import { stringData } from './string-data.ts';
import { unknownFields } from './unknown-fields.ts';

export const optInRules: readonly Rule[] = [
  unknownFields,
  duplicateEnv,
  autoscaledReplicas,
  stringData,
  childApplications,
];

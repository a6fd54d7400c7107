import type { Diagnosis } from './diagnosis.ts';

export const diagnoses: readonly Diagnosis[] = [];

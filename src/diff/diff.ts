import { UnflapError } from '../errors.ts';
import type { Manifest } from '../manifest/value.ts';
import type { Normalized } from '../normalize.ts';
import type { DiffReport } from './report.ts';

export interface DiffOptions {
  /** The destination, for objects that name no namespace. */
  readonly namespace?: string;
}

export function diff(_desired: Normalized, _live: readonly Manifest[], _options: DiffOptions = {}): DiffReport {
  throw new UnflapError('usage', 'diff is not built yet');
}

import { statSync } from 'node:fs';
import { findProgram } from '../sources/program.ts';
import type { HelmInputs } from '../sources/renderer.ts';
import { digest } from '../support/digest.ts';

/** A digest of the chart, its values and options, and the Helm program. */
export function inputsKey({ files, values, options, target }: HelmInputs): string {
  const { size, mtimeMs } = statSync(findProgram('helm'));
  const settings = JSON.stringify([target.toSorted(), options, files.length, size, mtimeMs]);
  return digest([settings, ...files.flatMap(({ name, content }) => [name, content]), ...values]);
}

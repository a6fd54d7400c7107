import { cpSync, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeFiles } from '../../test/support/files.ts';
import { chartFiles } from './inputs.ts';

export interface Chart {
  readonly name: string;
  readonly folder: string;
  /** A value file to render it with. */
  readonly values?: string;
}

/** The charts in `NAME`, or in `NAME/new` with an optional `NAME/values.yaml`. */
export function chartsIn(parent: string): Chart[] {
  const charts = readdirSync(parent).flatMap((name): Chart[] => {
    const [folder, values] = [join(parent, name), join(parent, name, 'values.yaml')];
    if (existsSync(join(folder, 'Chart.yaml'))) return [{ name, folder }];
    if (!existsSync(join(folder, 'new/Chart.yaml'))) return [];
    return [{ name, folder: join(folder, 'new'), values: existsSync(values) ? values : undefined }];
  });
  if (charts.length === 0) throw new Error(`no folder in ${parent} holds a chart`);
  return charts;
}

export function generatedCharts(parent: string): Chart[] {
  const kinds = { plain: chartFiles(25e3, false), small: chartFiles(25e3, true), large: chartFiles(2e6, true) };
  return Object.entries(kinds).map(([kind, files]) => {
    const folder = join(parent, kind);
    writeFiles(folder, files);
    return { name: `generated-${kind}`, folder };
  });
}

export const valueFiles = ['given-values.yaml', 'edited-values.yaml'];

/** Copies a chart into a repository, with one more template, which shows the value that `edit` changes. */
export function placeChart({ folder, values }: Chart, repository: string, path: string): void {
  const target = join(repository, path);
  // A .gitignore would keep the chart's dependencies out of the commit, and each render would have to pull them.
  cpSync(folder, target, { recursive: true, dereference: true, filter: (file) => basename(file) !== '.gitignore' });
  writeFiles(target, {
    ...edit('.'),
    'given-values.yaml': '{}\n',
    'templates/edited.yaml':
      'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: edited }\ndata: { at: "{{ .Values.global.editedAt }}" }\n',
  });
  if (values) cpSync(values, join(target, 'given-values.yaml'));
}

/** A change to the values of the chart at `path`. */
export function edit(path: string): Record<string, string> {
  return { [`${path}/edited-values.yaml`]: `global: { editedAt: "${performance.now()}" }\n` };
}

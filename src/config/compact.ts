import { readDocuments } from '../manifest/documents.ts';
import { childAt, listAt, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { compactOpenApi, isCrd } from '../schema/crd.ts';
import { UnflapError } from '../support/errors.ts';
import type { TextFile } from '../support/files.ts';

// A compact file holds the `spec` of each CRD. It is not a manifest, so that nobody can apply it
// over the real CRDs.

const FORMAT = 'unflapSchemas';

/** The CRDs in these files, which must have at least one. `name` is what an error calls them. */
export function requireCrds(files: readonly TextFile[], name: string): KubeObject[] {
  const crds = files.flatMap(({ text, file }) => readCrds(text, file));
  if (crds.length === 0) throw new UnflapError('config', `${name} holds no CRD of apiextensions.k8s.io/v1`);
  return crds;
}

/** The CRDs in a stream of manifests, or in a compact file. Other documents are skipped. */
export function readCrds(text: string, file: string): KubeObject[] {
  return readDocuments(text, file).flatMap(({ value, origin }) => {
    const format = childAt(value, FORMAT);
    if (format === 1) return listAt(value, ['crds']).map(crdWith);
    if (format !== undefined)
      throw new UnflapError(
        'config',
        'a newer unflap wrote this schema file; upgrade, or make it again with "unflap schemas"',
        origin,
      );
    return [value, ...listAt(value, ['items'])].filter((item) => isFields(item) && isCrd(item as KubeObject));
  }) as KubeObject[];
}

/** One CRD a line, in order, so that an upgrade makes a small diff. Of two for one kind the later wins. */
export function writeCrds(crds: readonly KubeObject[]): string {
  const nameOf = (spec: Fields): string => `${spec.group}/${stringAt(spec, ['names', 'kind'])}`;
  const specs = new Map(crds.map(compactSpec).map((spec) => [nameOf(spec), spec]));
  const lines = [...specs.keys()].sort().map((name) => toJson(specs.get(name)));
  return `{"${FORMAT}":1,"crds":[\n${lines.join(',\n')}\n]}\n`;
}

function crdWith(spec: Value): KubeObject {
  return { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec };
}

function compactSpec({ spec }: KubeObject): Fields {
  const text = (...path: string[]): string => stringAt(spec, path) ?? '';
  const versions = listAt(spec, ['versions']).map((version) => ({
    name: stringAt(version, ['name']) ?? '',
    ...(isFields(valueAt(version, ['subresources', 'status'])) && { subresources: { status: {} } }),
    schema: { openAPIV3Schema: compactOpenApi(valueAt(version, ['schema', 'openAPIV3Schema'])) },
  }));
  return { group: text('group'), names: { kind: text('names', 'kind') }, scope: text('scope'), versions };
}

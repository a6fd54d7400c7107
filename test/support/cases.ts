import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readManifests } from '../../src/manifest/read.ts';
import type { KubeObject } from '../../src/manifest/value.ts';
import { type NormalizeOptions, normalize } from '../../src/rules/normalize.ts';

export const objectsIn = (text: string) => readManifests(text).map(({ object }) => object);

export const normalizeObjects = (objects: KubeObject[], options?: NormalizeOptions) =>
  normalize(
    objects.map((object) => ({ object, origin: { file: 'test' } })),
    options,
  ).manifests;

export const settle = (objects: KubeObject[], options?: NormalizeOptions) =>
  normalizeObjects(objects, options).map(({ object }) => object);

/** Each folder holds an input.yaml and what it must become. Without a settled.yaml, nothing may change. */
function casesIn(fixtures: string) {
  const root = join(import.meta.dirname, '../fixtures', fixtures);
  const names = readdirSync(root).filter((name) => existsSync(join(root, name, 'input.yaml')));
  return names.map((name) => {
    const text = readFileSync(join(root, name, 'input.yaml'), 'utf8');
    const settledFile = (version: string) =>
      [`settled-${version}.yaml`, 'settled.yaml']
        .map((file) => join(root, name, file))
        .find((file) => existsSync(file));
    return {
      name,
      input: objectsIn(text),
      settled: (version: string) =>
        objectsIn(readFileSync(settledFile(version) ?? join(root, name, 'input.yaml'), 'utf8')),
      /** JSON patches that stand in for the controllers that write to the live objects. */
      controllerPatches: [...text.matchAll(/^# controller-patch: (\w+)\/(\S+) (.*)$/gm)].map(
        ([, kind, object, patch]) => ({
          kind,
          name: object,
          patch: JSON.parse(patch),
        }),
      ),
    };
  });
}

/** `cases` have verdicts recorded from Argo CD's own diff. `edges` have only the API server's word. */
export const cases = [...casesIn('cases'), ...casesIn('edges')];

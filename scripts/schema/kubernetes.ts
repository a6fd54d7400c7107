// Regenerates the table of built-in kinds. CLONES holds clones, with tags, of these repositories of
// the kubernetes organization: api, apimachinery, apiextensions-apiserver and kube-aggregator.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from './checkout.ts';
import { readRelease } from './release.ts';

const OLDEST = 29;

const [clones] = process.argv.slice(2);
if (!clones) throw new Error('usage: npm run schema:kubernetes -- CLONES');

const tags = git(join(clones, 'api'), 'tag');
const newest = Math.max(...[...tags.matchAll(/^v0\.(\d+)\.0$/gm)].map(([, minor]) => Number(minor)));
const releases = Array.from({ length: newest - OLDEST + 1 }, (_, index) => readRelease(clones, OLDEST + index));

/** One entry for each run of releases that agree. `facts` has an item per release. */
function entries(facts: (string | undefined)[]): string[] {
  return facts.flatMap((fact, first) => {
    if (fact === undefined || facts[first - 1] === fact) return [];
    const end = facts.findIndex((other, index) => index > first && other !== fact);
    return [fact + (first > 0 ? `,since=${OLDEST + first}` : '') + (end > 0 ? `,until=${OLDEST + end - 1}` : '')];
  });
}

function keysOf(maps: (Map<string, unknown> | undefined)[]): string[] {
  return [...new Set(maps.flatMap((map) => [...(map?.keys() ?? [])]))];
}

function kindRow(kind: string): [string, string] {
  return [kind, entries(releases.map(({ kinds }) => kinds.get(kind))).join(' ')];
}

function typeRow(type: string): [string, string] {
  const versions = releases.map(({ types }) => types.get(type));
  // Before a type existed its first form stands in, so `since` marks only the field that leads to it.
  const filled = versions.map((_, at) => versions.slice(at).find(Boolean) ?? versions.findLast(Boolean));
  const fields = keysOf(filled).flatMap((name) =>
    entries(filled.map((version) => version?.get(name))).map((entry) => `${name}:${entry}`),
  );
  const ownPackage = type.slice(0, type.indexOf('.') + 1);
  return [type, fields.join(' ').replaceAll(new RegExp(`(?<![\\w/])${ownPackage.replace('.', '\\.')}`, 'g'), '.')];
}

const table = {
  oldest: OLDEST,
  newest,
  kinds: Object.fromEntries(
    keysOf(releases.map(({ kinds }) => kinds))
      .sort()
      .map(kindRow),
  ),
  types: Object.fromEntries(
    keysOf(releases.map(({ types }) => types))
      .sort()
      .map(typeRow),
  ),
};
writeFileSync('src/schema/data/kubernetes.json', `${JSON.stringify(table, null, 1)}\n`);

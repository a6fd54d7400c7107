// Regenerates the bundled Gateway API defaults from a clone of kubernetes-sigs/gateway-api.
import { writeFileSync } from 'node:fs';
import { listAt, stringAt, valueAt } from '../../src/manifest/path.ts';
import { readManifests } from '../../src/manifest/read.ts';
import { compactOpenApi, isCrd } from '../../src/schema/crd.ts';
import { checkout } from './checkout.ts';

const [clone, tag] = process.argv.slice(2);
if (!clone || !tag) throw new Error('usage: npm run schema:gateway-api -- CLONE TAG');

const { files, read } = checkout(clone, tag);
const crds = files()
  .filter((file) => /^config\/crd\/standard\/.*\.yaml$/.test(file))
  .flatMap((file) => readManifests(read(file), file).map(({ object }) => object))
  .filter(isCrd);

// A kind's versions share one schema. It is kept as text, to be parsed only when that kind turns up.
const kinds = crds.map((crd) => {
  const stored = listAt(crd, ['spec', 'versions']).find((version) => valueAt(version, ['storage']));
  const spec = valueAt(stored, ['schema', 'openAPIV3Schema', 'properties', 'spec']);
  const kind = {
    namespaced: stringAt(crd, ['spec', 'scope']) === 'Namespaced',
    hasStatus: valueAt(stored, ['subresources', 'status']) !== undefined,
    spec: JSON.stringify(compactOpenApi(spec)),
  };
  return [stringAt(crd, ['spec', 'names', 'kind']), kind];
});
const table = { release: tag, kinds: Object.fromEntries(kinds) };
writeFileSync('src/schema/data/gateway-api.json', `${JSON.stringify(table, null, 1)}\n`);

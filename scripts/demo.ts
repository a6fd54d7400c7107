// Syncs each example in a real Argo CD, natively and on the plugin, and prints the status that Argo CD gives it.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import colors from 'picocolors';
import gatewayApi from '../src/schema/data/gateway-api.json' with { type: 'json' };
import { givenApplication, type Json, onPlugin } from '../test/e2e/fixture/application.ts';
import { type ArgoCd, argoCdTools, startArgoCd } from '../test/e2e/fixture/argo-cd.ts';
import { givenRepository } from '../test/e2e/fixture/repository.ts';
import { projectRoot } from '../test/support/files.ts';
import { findTool, whyMissing } from '../test/support/tools.ts';

const examples = join(projectRoot, 'examples');

/** One example has an HTTPRoute, for which the cluster needs a CRD with Gateway API's defaults. */
const httpRoutes = {
  metadata: {
    name: 'httproutes.gateway.networking.k8s.io',
    annotations: { 'api-approved.kubernetes.io': 'unapproved, for a demonstration' },
  },
  spec: {
    group: 'gateway.networking.k8s.io',
    scope: 'Namespaced',
    names: { kind: 'HTTPRoute', plural: 'httproutes' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', properties: { spec: JSON.parse(gatewayApi.kinds.HTTPRoute.spec) } },
        },
      },
    ],
  },
};

async function statusAfterSync(argo: ArgoCd, name: string, source: object) {
  const app = await givenApplication(argo, { name, source });
  await app.sync();
  // Renders again, as the next commit would.
  await app.refresh('hard');
  const { sync, resources } = await app.currentStatus();
  const differing = resources.filter(({ status }: Json) => status !== 'Synced').map(({ kind }: Json) => kind);
  const color = sync.status === 'Synced' ? colors.green : colors.yellow;
  return `${color(sync.status)}${differing.length > 0 ? `: ${differing.join(', ')}` : ''}`;
}

async function showExamples(argo: ArgoCd) {
  const repository = await givenRepository(argo, {});
  cpSync(examples, repository.folder, { recursive: true });
  await repository.commit({});

  for (const example of readdirSync(examples)) {
    const [native, plugin] = await Promise.all([
      statusAfterSync(argo, `${example}-native`, repository.source(example)),
      statusAfterSync(argo, `${example}-unflap`, repository.source(example, onPlugin)),
    ]);
    console.log(`\n${colors.bold(`examples/${example}`)}\n  Argo CD alone  ${native}\n  with unflap    ${plugin}`);
  }
}

console.log('Starting Argo CD and a Kubernetes API server on this machine. The first run installs them into .tools.');
const missing = argoCdTools({}).filter((name) => !findTool(name));
if (missing.length > 0) {
  console.error(`${missing.map(whyMissing).join('\n')}\nTo install micromamba, see https://mamba.readthedocs.io`);
  process.exit(1);
}

const argo = await startArgoCd({ crds: [httpRoutes] });
try {
  console.log("Each example's status, right after a successful sync:");
  await showExamples(argo);
  console.log('\nTo see what unflap changed, and why: node dist/cli.js explain examples/plain');
} finally {
  await argo.stop();
}

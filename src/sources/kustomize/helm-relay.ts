import { randomUUID } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { cachedIn } from '../../support/cached.ts';
import { readBytes } from '../../support/files.ts';
import { readChartFolder } from '../helm/chart-files.ts';
import type { Answerer } from '../intercept/call.ts';
import { withEndpoint } from '../intercept/endpoint.ts';
import { interceptor } from '../intercept/template.ts';
import type { Workspace } from '../workspace.ts';

/** The script that Kustomize runs instead of Helm. It sends its arguments to unflap, and prints the response. */
const relayScript = (
  url: string,
): string => `#!${process.execPath.includes(' ') ? '/usr/bin/env node' : process.execPath}
require('node:http')
  .request(${JSON.stringify(url)}, { method: 'POST' }, async (response) => {
    if (response.statusCode !== 200) process.exit(1);
    process.stdout.write(JSON.parse(Buffer.concat(await response.toArray())));
  })
  .end(JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env }));
`;

interface Invocation {
  readonly args: string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

const FLAGS = {
  'kube-version': { type: 'string' },
  'api-versions': { type: 'string', multiple: true },
  values: { type: 'string', multiple: true, short: 'f' },
} as const;

/**
 * Intercepts calls such as `randAlphaNum` in each chart that Kustomize inflates. `build` gets the `--helm-command` to
 * use.
 */
export function helmRelay(
  program: string,
  workspace: Workspace,
): (answerer: Answerer, build: (helmCommand: string) => Promise<string>) => Promise<string> {
  const versions = cachedIn(new Map(), (args: string) => workspace.run(program, JSON.parse(args)));
  const interceptors = new Map<string, ReturnType<typeof interceptor>>();

  function helm({ args, cwd, env }: Invocation, answerer: Answerer): Promise<string> {
    if (args[0] === 'version') return versions(JSON.stringify(args));
    // Kustomize gives the release or --generate-name first, and then the chart.
    const chart = args[2];
    if (args[0] !== 'template' || !chart) return workspace.run(program, args, { cwd, env });
    const given = parseArgs({ args, options: FLAGS, strict: false }).values;
    const listOf = (name: keyof typeof FLAGS): string[] => [given[name] ?? []].flat().map(String);
    const values = listOf('values').flatMap((path) => (path.includes('://') ? [] : readBytes(path)));
    const capabilityFlags = (['kube-version', 'api-versions'] as const).flatMap((name) =>
      listOf(name).map((value) => `--${name}=${value}`),
    );
    const key = JSON.stringify([chart, capabilityFlags, values.join()]);
    // Its links were checked before the build began.
    const intercept =
      interceptors.get(key) ??
      interceptor({ program, files: readChartFolder({ root: '/' }, chart), values, capabilityFlags }, workspace);
    interceptors.set(key, intercept);
    return intercept(
      (more, copy = chart) => workspace.run(program, [...args.with(2, copy), ...more], { cwd, env }),
      answerer,
    );
  }

  return (answerer, build) =>
    withEndpoint(
      async (_, request) => ({ body: await helm((await json(request)) as Invocation, answerer) }),
      (url) => {
        const script = workspace.write(`helm-${randomUUID()}.cjs`, relayScript(`${url}/`));
        chmodSync(script, 0o700);
        return build(script);
      },
    );
}

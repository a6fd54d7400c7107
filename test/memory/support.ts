import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { pathWith } from '../support/needs.ts';
import type { RunResult } from '../support/run.ts';
import { folderWith, jsonLines, outputOf, unflap } from '../support/run.ts';

export type Helm = 'helm3' | 'helm4';
export type Env = Record<string, string | undefined>;

export interface Change {
  /** Laid over the chart's own files. */
  files?: Record<string, string | Uint8Array>;
  set?: Record<string, string>;
  env?: Env;
  helm?: Helm;
}

export const MONITORING = { env: { KUBE_API_VERSIONS: 'v1,apps/v1,monitoring.coreos.com/v1' } };
export const IF_MONITORED = '{{ if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}';

export const holder = (kind: string, name: string, body: string) =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${body}\n`;

/** Restarts when the file `secret.yaml` renders differently. */
export const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: {{ .Values.replicas | default 1 }}
  template:
    metadata:
      annotations:
        checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}
    spec:
      containers:
        - name: web
          envFrom: [{ secretRef: { name: db } }]
`;

/** As Bitnami's charts do, it prefers what it finds to the user's own password. */
export const withLookup = {
  'templates/secret.yaml': `{{- $old := (lookup "v1" "Secret" .Release.Namespace "db").data | default dict }}
${holder('Secret', 'db', 'data:\n  password: {{ $old.password | default (.Values.password | default (randAlphaNum 20) | b64enc) }}')}`,
  'templates/deployment.yaml': deployment,
};

/** As OpenStack-Helm's charts do, it generates one line of a configuration file. */
export const withoutLookup = {
  'templates/_conf.tpl': `{{- define "conf" }}[cache]
host = {{ .Values.host | default "localhost" }}
${IF_MONITORED}metrics = on
{{ end }}secret_key = {{ randAlphaNum 32 }}
timeout = 5
{{ end }}`,
  'templates/secret.yaml': holder('Secret', 'db', 'data:\n  app.conf: {{ include "conf" . | b64enc }}'),
  'templates/deployment.yaml': deployment,
};

let revisions = 0;

/** An Application with a store of its own. Each render is of a new revision, in a new work directory. */
export function application(helm: Helm, chart: Record<string, string | Uint8Array>, settings: Env = {}) {
  const stateDir = join(folderWith(), 'state');

  function prepare({ files, set = {}, env, helm: program = helm }: Change = {}) {
    const cwd = folderWith({ 'Chart.yaml': 'apiVersion: v2\nname: store\nversion: 1.0.0\n', ...chart, ...files });
    return {
      cwd,
      env: {
        PATH: pathWith(program),
        UNFLAP_STATE_DIR: stateDir,
        ARGOCD_APP_NAME: 'shop',
        ARGOCD_APP_NAMESPACE: 'prod',
        ARGOCD_APP_PROJECT_NAME: 'retail',
        ARGOCD_APP_REVISION: `rev${revisions++}`,
        ARGOCD_APP_SOURCE_REPO_URL: 'https://git.example/shop.git',
        ARGOCD_APP_PARAMETERS: JSON.stringify([{ name: 'helm-parameters', map: set }]),
        KUBE_VERSION: '1.33',
        KUBE_API_VERSIONS: 'v1,apps/v1',
        ...settings,
        ...env,
      },
    };
  }

  const attempt = (change?: Change) => unflap(['generate'], prepare(change));
  return {
    stateDir,
    prepare,
    attempt,
    generate: (change?: Change) => outputOf(attempt(change)),
    state: (args: string[], { input, env }: { input?: string; env?: Env } = {}) =>
      unflap(['state', ...args], { input, env: { UNFLAP_STATE_DIR: stateDir, ...settings, ...env } }),
  };
}

export const objectIn = (output: string, name: string) =>
  jsonLines(output).find(({ metadata }) => metadata.name === name);

export const secretIn = (output: string, key = 'password', name = 'db') =>
  Buffer.from(objectIn(output, name).data[key], 'base64').toString();

export const checksumIn = (output: string) =>
  objectIn(output, 'web').spec.template.metadata.annotations['checksum/secret'];

/** The environment of an unflap that believes it runs so many days from now. */
export function daysLater(days: number): Env {
  const script = join(folderWith(), 'clock.cjs');
  writeFileSync(script, `const now = Date.now; Date.now = () => now() + ${days} * 86400000;`);
  return { NODE_OPTIONS: `--require ${script}` };
}

/** A chart whose one Secret, `db`, has this body. */
export const secret = (body: string) => ({ 'templates/secret.yaml': holder('Secret', 'db', body) });

/** A chart whose one Secret has a file, `conf`, with these lines. */
export const fileWith = (lines: string) => ({
  'templates/_conf.tpl': `{{- define "conf" }}${lines}{{ end }}`,
  ...secret('data:\n  conf: {{ include "conf" . | b64enc }}'),
});

export const SHOP = ['shop', '--namespace', 'prod', '--chart', 'store', '--release', 'shop'];
export const OWNER = ['--project', 'retail', '--repo', 'https://git.example/shop'];

/** What `generate` gives without a store: the same as a native source. */
export const NATIVE = { env: { ARGOCD_APP_REVISION: 'streamed' } };

/** The message of a render that must fail, and print nothing. */
export async function failureOf(attempt: Promise<RunResult>) {
  const { status, stdout, stderr } = await attempt;
  expect([status, stdout]).toEqual([2, '']);
  return stderr;
}

/** The arguments of the `unflap state` command in a message that has these words. */
export function suggested(message: string, words: string) {
  const command = message
    .match(/(?<=unflap state ).*/g)
    ?.find((text) => words.split(' ').every((word) => text.includes(word)));
  return (command?.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^'|'$/g, ''));
}

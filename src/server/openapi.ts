import { limits, MEBIBYTE } from '../support/limits.ts';
import { version } from '../support/version.ts';
import { listOf, record, ref, schemas, text } from './openapi-schemas.ts';
import { type QueryOption, SWITCH_OPTIONS, UPLOAD_OPTIONS } from './query.ts';

const PROBLEMS = {
  400: 'An option is wrong, or the body is not YAML or JSON.',
  401: 'The server has a token, and the request lacks it.',
  403: 'The Host or the Origin header is refused.',
  404: 'The server was started without a source.',
  406: 'Accept allows none of the types on offer.',
  413: `The body is larger than ${limits.inputBytes / MEBIBYTE} MiB.`,
  415: 'The body is compressed.',
  422: 'There are no objects, a document is no Kubernetes object or is past a limit, or the configuration is wrong.',
  500: 'A fault in unflap.',
  503: 'The source does not render.',
};

function problems(...statuses: (keyof typeof PROBLEMS)[]): object {
  const content = { 'application/problem+json': { schema: ref('Problem') } };
  return Object.fromEntries(statuses.map((status) => [status, { description: PROBLEMS[status], content }]));
}

function json(description: string, schema: object): object {
  return { 200: { description, content: { 'application/json': { schema } } } };
}

const QUERY: Record<QueryOption, { description: string; schema: object }> = {
  enable: { description: 'Turn on a rule or a finding', schema: listOf(text()) },
  disable: { description: 'Turn off a rule or a finding', schema: listOf(text()) },
  namespace: { description: 'The destination namespace', schema: text() },
  'kube-version': { description: "The cluster's Kubernetes version (default: the newest known)", schema: text() },
  'api-versions': { description: 'The APIs that the cluster serves, joined by commas', schema: listOf(text()) },
  'allow-empty': { description: 'Accept a request without objects', schema: { type: 'boolean' } },
};

function query(names: readonly QueryOption[]): object[] {
  return names.map((name) => ({ name, in: 'query', ...QUERY[name] }));
}

function requestBody(needsLive: boolean): object {
  const parts = (part: object): object => {
    const required = { manifests: { ...part, description: 'The rendered objects.' } };
    const live = { live: { ...part, description: 'The live objects, as kubectl get prints them.' } };
    return record(needsLive ? { ...required, ...live } : required, {
      config: { description: 'A configuration, as in .unflap.yaml. It cannot name a path.' },
      crds: { ...part, description: 'CRDs that live elsewhere.' },
    });
  };
  const stream = text('YAML documents, or JSON objects one after another.');
  const map = parts({ anyOf: [stream, ref('KubeObject'), listOf(ref('KubeObject'))] });
  const content = {
    'application/yaml': { schema: needsLive ? map : { anyOf: [stream, map] } },
    'application/json': { schema: needsLive ? map : { anyOf: [ref('KubeObject'), map] } },
    'multipart/form-data': { schema: parts({ type: 'string', format: 'binary' }) },
  };
  return { required: true, content };
}

function post(operationId: string, summary: string, responses: object): object {
  return {
    post: {
      operationId,
      summary,
      parameters: query(UPLOAD_OPTIONS),
      requestBody: requestBody(operationId === 'diff'),
      responses: { ...responses, ...problems(400, 401, 403, 413, 415, 422, 500) },
    },
  };
}

function get(operationId: string, summary: string, responses: object, more: object = {}): object {
  return { get: { operationId, summary, ...more, responses: { ...responses, ...problems(401, 403) } } };
}

const yaml = { schema: text('The bytes that unflap render prints.') };
const objects = {
  200: {
    description: "The normalized objects, in their order and with their Secrets' real values.",
    headers: { ETag: { description: 'The SHA-256 of the body.', schema: text() } },
    content: {
      'application/yaml': yaml,
      'text/yaml': yaml,
      'application/x-yaml': yaml,
      'application/x-ndjson': { schema: text('The bytes that unflap render -o json prints.') },
      'application/json': { schema: ref('List') },
    },
  },
  ...problems(406),
};
const switches = { parameters: query(SWITCH_OPTIONS) };

export const openApi: object = {
  openapi: '3.1.0',
  info: { title: 'unflap', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
  security: [{}, { bearer: [] }],
  paths: {
    '/v1/normalize': post('normalize', 'Normalize manifests', objects),
    '/v1/explain': post(
      'explain',
      'List each change that the rules make, and why',
      json('What unflap explain -o json prints.', ref('ExplainReport')),
    ),
    '/v1/check': post(
      'check',
      'Find what will still flap or fail',
      json('What unflap check -o json prints, with findings or without.', ref('CheckReport')),
    ),
    '/v1/diff': post(
      'diff',
      'Compare the desired state with live objects',
      json('What unflap diff -o json prints, clean or not.', ref('DiffReport')),
    ),
    '/v1/desired-state': get(
      'getDesiredState',
      'Get the normalized objects of the source that the server was started on',
      { ...objects, 304: { description: 'If-None-Match has the ETag.' }, ...problems(400, 404, 422, 500, 503) },
      switches,
    ),
    '/v1/rules': get(
      'listRules',
      'List the rules',
      { ...json('In the order in which they run.', record({ rules: listOf(ref('Rule')) })), ...problems(400) },
      switches,
    ),
    '/openapi.json': get('getOpenApi', 'Get this document', json('This document.', { type: 'object' })),
    '/healthz': get('getHealth', 'Check that the server runs', json('It runs.', record({ status: text() })), {
      security: [],
    }),
  },
  components: { schemas, securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
};

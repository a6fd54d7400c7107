import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Response, Test } from 'supertest';
import { expect } from 'vitest';
import { openApi } from '../../src/server/openapi.ts';

/** Clients should allow for new fields. Here, one that the document does not name is a failure. */
const document = JSON.parse(JSON.stringify(openApi), (_key, value) =>
  value?.type === 'object' && value.properties ? { additionalProperties: false, ...value } : value,
);
const ajv = new Ajv2020({ strict: false, validateFormats: false });

export function violations(schema: object, value: unknown) {
  const validate = ajv.compile({ ...schema, components: document.components });
  return validate(value) ? [] : validate.errors;
}

export const operationAt = (path: string) => document.paths[path].post ?? document.paths[path].get;

/** Awaits the request, and checks that the OpenAPI document describes its response. */
export async function documented(request: Test, status: number): Promise<Response> {
  const response = await request.buffer();
  expect(response.status, response.text).toBe(status);
  const described = operationAt(new URL(request.url).pathname).responses[status];
  expect(described, `${status} is documented`).toBeDefined();
  if (status === 304) return response;
  expect(Object.keys(described.content)).toContain(response.type);
  const body = /[/+]json$/.test(response.type) ? response.body : response.text;
  expect(violations(described.content[response.type].schema, body)).toEqual([]);
  for (const header of Object.keys(described.headers ?? {})) expect(response.get(header)).toBeTruthy();
  if (status >= 400) expect(response.body.status).toBe(status);
  return response;
}

import * as v from 'valibot';
import { block, validate } from '../manifest/validate.ts';
import { parseYaml } from '../manifest/yaml.ts';
import { readText } from '../support/files.ts';

const text = v.optional(v.string());
const flag = v.optional(v.boolean());

const scope = { url: v.pipe(v.string(), v.nonEmpty('is required')), projects: v.optional(v.array(v.string())) };

const credentialSchema = block({
  ...scope,
  name: text,
  username: text,
  password: text,
  caFile: text,
  certFile: text,
  keyFile: text,
  insecure: flag,
  plainHTTP: flag,
});

const remotesSchema = block({
  allow: v.optional(v.array(block(scope))),
  credentials: v.optional(v.array(credentialSchema)),
});

export type Credential = v.InferOutput<typeof credentialSchema>;
export type RemotesFile = v.InferOutput<typeof remotesSchema>;

export function readRemotesFile(file: string): RemotesFile {
  return validate(remotesSchema, parseYaml(readText(file), { file }) ?? {}, 'config', file);
}

// Writes the JSON Schema with which editors complete and check .unflap.yaml.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { configSchema, sharedSchemas } from '../../src/config/schema.ts';

const schema = toJsonSchema(configSchema, {
  typeMode: 'output',
  definitions: sharedSchemas,
  ignoreActions: ['check', 'transform'],
  // Labels are the one map.
  overrideSchema: ({ valibotSchema }) =>
    valibotSchema.type === 'map' ? { type: 'object', additionalProperties: { type: 'string' } } : undefined,
});

const input = JSON.stringify({ title: 'unflap configuration', ...schema }, null, 2);
const formatted = execFileSync('node_modules/.bin/biome', ['format', '--stdin-file-path=schema.json'], { input });
writeFileSync(process.argv[2] ?? 'unflap.schema.json', formatted);

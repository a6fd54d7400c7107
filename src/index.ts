export { type ErrorCode, type Location, UnflapError } from './errors.ts';
export { readManifests } from './manifest/read.ts';
export type { Fields, KubeObject, Manifest, Value } from './manifest/value.ts';
export { type OutputFormat, writeObjects } from './manifest/write.ts';

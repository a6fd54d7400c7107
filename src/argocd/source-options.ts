import * as v from 'valibot';
import { block, mapOf } from '../manifest/validate.ts';
import { type Fields, isFields } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { compileGlob } from '../support/glob.ts';

const text = v.optional(v.string());
const texts = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());

/** A renderer's command line joins a name and its value with "=", so a name that held one could pick its own value. */
const argumentName = v.pipe(
  v.string(),
  v.regex(/^[^=-][^=]*$/, 'a name must not be empty, start with "-" or hold "="'),
);

export const helmSchema = block({
  valueFiles: texts,
  values: text,
  valuesObject: v.optional(v.custom<Fields>(isFields, 'expected a map')),
  parameters: v.optional(v.array(block({ name: v.string(), value: text, forceString: flag }))),
  fileParameters: v.optional(v.array(block({ name: argumentName, path: v.string() }))),
  releaseName: text,
  namespace: text,
  kubeVersion: text,
  apiVersions: texts,
  ignoreMissingValueFiles: flag,
  skipCrds: flag,
  skipTests: flag,
  skipSchemaValidation: flag,
  passCredentials: flag,
  version: v.optional(v.picklist(['', 'v3', 'v4'], 'expected "v3" or "v4"')),
});

const count = v.pipe(
  v.union([v.number(), v.string()]),
  v.check((value) => /^\d+$/.test(String(value)), 'expected a whole number'),
);

const patchTarget = block({
  group: text,
  version: text,
  kind: text,
  name: text,
  namespace: text,
  labelSelector: text,
  annotationSelector: text,
});

export const kustomizeSchema = block({
  namePrefix: text,
  nameSuffix: text,
  images: texts,
  replicas: v.optional(v.array(block({ name: v.string(), count }))),
  commonLabels: v.optional(mapOf(v.string())),
  commonAnnotations: v.optional(mapOf(v.string())),
  namespace: text,
  patches: v.optional(
    v.array(
      block({ path: text, patch: text, target: v.optional(patchTarget), options: v.optional(mapOf(v.boolean())) }),
    ),
  ),
  components: texts,
  forceCommonLabels: flag,
  forceCommonAnnotations: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotationsEnvsubst: flag,
  ignoreMissingComponents: flag,
  kubeVersion: text,
  apiVersions: texts,
  version: v.optional(v.pipe(v.string(), v.regex(/^[\w.+-]*$/, 'expected a version such as "v5.4.3"'))),
});

const jsonnetVariables = v.optional(v.array(block({ name: argumentName, value: v.string(), code: flag })));

/** Argo CD lets a malformed pattern match nothing, so that a mistake in `exclude` deploys what it names. */
const glob = v.optional(
  v.pipe(
    v.string(),
    v.check(
      (pattern) => attempt(() => compileGlob(pattern, 'gobwas')) !== undefined,
      'not a valid glob pattern; close each { and [, and put one range or a list of characters in each [ ]',
    ),
  ),
);

export const directorySchema = block({
  recurse: flag,
  include: glob,
  exclude: glob,
  disableExtensionFilter: flag,
  jsonnet: v.optional(block({ extVars: jsonnetVariables, tlas: jsonnetVariables, libs: texts })),
});

export const chartSchema = block({ repoURL: v.string(), name: v.string(), version: v.string() });

type HelmOptions = v.InferOutput<typeof helmSchema>;
export type KustomizeOptions = v.InferOutput<typeof kustomizeSchema>;
type DirectoryOptions = v.InferOutput<typeof directorySchema>;
export type ChartReference = v.InferOutput<typeof chartSchema>;

/** At most one of `helm`, `kustomize` and `directory` is set. With none, the files decide. */
export interface SourceOptions {
  readonly helm?: HelmOptions;
  readonly kustomize?: KustomizeOptions;
  readonly directory?: DirectoryOptions;
  /** Rendered in place of a chart in the directory. */
  readonly chart?: ChartReference;
  /** More Helm values, which override those of the `helm` block. */
  readonly values?: string;
  /** Helm's own `--values` and `--set`. They come from the user's command line, so they may read any file. */
  readonly commandLine?: { readonly values: readonly string[]; readonly set: readonly string[] };
  readonly allowEmpty?: boolean;
}

/** Starts the path of a value file that lies inside a pulled chart. */
export const IN_CHART = '$chart/';

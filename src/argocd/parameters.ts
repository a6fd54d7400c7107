import * as v from 'valibot';
import { readDocuments } from '../manifest/documents.ts';
import { block, mapOf, validate } from '../manifest/validate.ts';
import { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import { chartSchema, directorySchema, helmSchema, kustomizeSchema, type SourceOptions } from './source-options.ts';

/** One entry of an Application's `plugin.parameters`. */
export interface Parameter {
  readonly name: string;
  readonly string?: string;
  readonly array?: string[];
  readonly map?: Record<string, string>;
}

export interface PluginSettings {
  readonly options: SourceOptions;
  /** The text of the `config` parameter. */
  readonly config: string | undefined;
}

/** The field that holds each parameter's value. `plugin.yaml` announces the same. */
export const parameterTypes = {
  helm: 'string',
  kustomize: 'string',
  directory: 'string',
  chart: 'map',
  'values-files': 'array',
  values: 'string',
  'helm-parameters': 'map',
  'kustomize-images': 'array',
  'allow-empty': 'string',
  config: 'string',
} as const;

type Name = keyof typeof parameterTypes;
type Values = { [N in Name]?: Parameter[(typeof parameterTypes)[N]] };

const listSchema = v.nullish(
  v.array(
    block({
      name: v.string(),
      string: v.optional(v.string()),
      array: v.optional(v.array(v.string())),
      map: v.optional(mapOf(v.string())),
    }),
  ),
  [],
);

const switchSchema = v.optional(v.picklist(['true', 'false'], 'expected "true" or "false"'));

/** Validates the plugin parameters. Shortcuts such as `helm-parameters` override the `helm` and `kustomize` blocks. */
export function readParameters(list: unknown): PluginSettings {
  const given = byName(validate(listSchema, list, 'parameter', 'the plugin parameters'));
  const helm = readBlock(helmSchema, 'helm', given.helm);
  const kustomize = readBlock(kustomizeSchema, 'kustomize', given.kustomize);
  const directory = readBlock(directorySchema, 'directory', given.directory);
  const chart = validate(v.optional(chartSchema), given.chart, 'parameter', 'parameter "chart"');

  const strings = new Set(helm.parameters?.filter(({ forceString }) => forceString).map(({ name }) => name));
  const flat = Object.entries(given['helm-parameters'] ?? {});
  helm.parameters = [
    ...(helm.parameters ?? []),
    ...flat.map(([name, value]) => ({ name, value, forceString: strings.has(name) })),
  ];
  helm.valueFiles = [...(helm.valueFiles ?? []), ...(given['values-files'] ?? [])];
  kustomize.images = [...(kustomize.images ?? []), ...(given['kustomize-images'] ?? [])];

  // Argo CD drops a block that sets nothing, so it does not decide the kind of source.
  const blocks = {
    ...(setsAny({ ...helm, chart, flatValues: given.values }) && { helm }),
    ...(setsAny(kustomize) && { kustomize }),
    ...((setsAny({ ...directory, jsonnet: undefined }) || setsAny(directory.jsonnet)) && { directory }),
  };
  const kinds = Object.keys(blocks);
  if (kinds.length > 1) {
    throw new UnflapError('parameter', `the parameters set options of ${kinds.join(' and ')}; a source has one kind`);
  }
  const allowEmpty = validate(switchSchema, given['allow-empty'], 'parameter', 'parameter "allow-empty"') === 'true';
  return { options: { ...blocks, chart, values: given.values, allowEmpty }, config: given.config };
}

function byName(parameters: readonly Parameter[]): Values {
  const values: Record<string, unknown> = {};
  for (const { name, ...fields } of parameters) {
    if (!Object.hasOwn(parameterTypes, name)) {
      throw new UnflapError('parameter', unknownName('parameter', name, Object.keys(parameterTypes)));
    }
    if (name in values) throw new UnflapError('parameter', `parameter "${name}" is given twice`);
    const type = parameterTypes[name as Name];
    const { [type]: value, ...others } = fields;
    if (setsAny(others)) throw new UnflapError('parameter', `parameter "${name}" takes its value under "${type}"`);
    // Argo CD's UI leaves a parameter behind when its value is cleared.
    values[name] = isSet(value) ? value : undefined;
  }
  return values;
}

function readBlock<Block>(schema: v.GenericSchema<unknown, Block>, name: Name, text = ''): Block {
  const what = `parameter "${name}"`;
  const [first, second] = readDocuments(text, what);
  if (second) throw new UnflapError('parameter', 'expected one YAML document', second.origin);
  return validate(schema, first?.value ?? {}, 'parameter', what);
}

function setsAny(fields: object = {}): boolean {
  return Object.values(fields).some(isSet);
}

/** What a list or a map holds does not matter: `valuesObject: {enabled: false}` is set. */
function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

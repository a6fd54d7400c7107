import coerce from 'semver/functions/coerce.js';
import { EACH, listAt, type Match, type Path, select, stringAt, valueAt } from '../../manifest/path.ts';
import { isFields, type Value } from '../../manifest/value.ts';
import { parseYaml } from '../../manifest/yaml.ts';
import { cached } from '../../support/cached.ts';
import { UnflapError } from '../../support/errors.ts';
import type { Cluster, Subject } from '../subject.ts';

/** A workflow controller, set up as its cmd/workflow-controller/main.go and config/controller.go would. */
export interface Controller {
  readonly subject: Subject;
  /** The path of the controller's container. */
  readonly path: Path;
  readonly image: string;
  /** From the image's tag, if that is a whole version. */
  readonly version: string | undefined;
  /** Where it looks for its ConfigMap and its lease. */
  readonly namespace: string;
  readonly configMap: Subject | undefined;
  /** A value that is only known at run time reads `$(NAME)`. */
  variable(name: string): string | undefined;
  flag(name: string): string | undefined;
  /** From the ConfigMap, if that is among the checked objects. */
  setting(...path: [string, ...string[]]): Value | undefined;
}

export function textOf(value: Value | undefined): string {
  return typeof value === 'object' ? '' : String(value ?? '');
}

export function isUnresolved(text: string | undefined): boolean {
  return text?.includes('$(') === true;
}

export const controllerOf: (subject: Subject) => Controller | undefined = cached((subject) => {
  const { object, groupKind } = subject;
  if (!WORKLOADS.includes(groupKind) || valueAt(object, ['spec', 'replicas']) === 0) return undefined;
  const container = select(object, ['spec', 'template', 'spec', 'containers', EACH]).find(({ value }) =>
    [stringAt(value, ['command', 0]), stringAt(value, ['image'])].some((text) => PROGRAM.test(text ?? '')),
  );
  return container && readController(subject, container);
});

export const controllersIn: (cluster: Cluster) => Controller[] = cached((cluster) =>
  WORKLOADS.flatMap((kind) => cluster.ofKind(kind)).flatMap((subject) => controllerOf(subject) ?? []),
);

/** A name, a tag and a digest. */
const LONGEST_IMAGE = 600;
const WORKLOADS = ['Deployment.apps', 'StatefulSet.apps'];
const PROGRAM = /(?:^|\/)(?:argo(?:proj)?-)?workflow-controller(?:$|[:@])/;

function readController(subject: Subject, { path, value: container }: Match): Controller {
  const variables = variablesOf(container, subject);
  const words = [...listAt(container, ['command']), ...listAt(container, ['args'])].map((word) =>
    textOf(word).replace(/\$\((\w+)\)/g, (reference, name) => variables.get(name) ?? reference),
  );
  const flag = (name: string): string | undefined =>
    flagIn(words, name) ?? variables.get(`ARGO_${name.toUpperCase().replaceAll('-', '_')}`);

  const image = stringAt(container, ['image'])?.slice(0, LONGEST_IMAGE) ?? '';
  const namespace = flag('namespace') ?? subject.namespace;
  const configMapName = flag('configmap') ?? 'workflow-controller-configmap';
  const configMap = subject.cluster.named('ConfigMap', namespace, configMapName).at(-1);
  return {
    subject,
    path,
    image,
    version: coerce(/:(v?\d+\.\d+\.\d+)[^/]*$/.exec(image)?.[1])?.version,
    namespace,
    configMap,
    variable: (name) => variables.get(name),
    flag,
    setting: (...keys) => configMap && settingIn(configMap, keys),
  };
}

function variablesOf(container: Value, { namespace }: Subject): Map<string, string> {
  return new Map(
    listAt(container, ['env']).map((variable) => {
      const name = stringAt(variable, ['name']) ?? '';
      if (stringAt(variable, ['valueFrom', 'fieldRef', 'fieldPath']) === 'metadata.namespace') return [name, namespace];
      return [name, valueAt(variable, ['valueFrom']) ? `$(${name})` : textOf(valueAt(variable, ['value']))];
    }),
  );
}

/** The last one wins. `--namespaced` is a switch, so the word after it is not its value. */
function flagIn(words: readonly string[], name: string): string | undefined {
  const index = words.findLastIndex((word) => word === `--${name}` || word.startsWith(`--${name}=`));
  if (words[index] !== `--${name}`) return words[index]?.slice(`--${name}=`.length);
  return name === 'namespaced' ? 'true' : words[index + 1];
}

/** The settings are one YAML document under `config`, or one under each key. */
function settingIn({ object, origin }: Subject, path: readonly string[]): Value | undefined {
  const isWhole = isFields(object.data) && 'config' in object.data;
  const [key = '', ...rest] = isWhole ? ['config', ...path] : path;
  try {
    return valueAt(parseYaml(stringAt(object, ['data', key]) ?? '', origin), rest) ?? undefined;
  } catch (error) {
    if (error instanceof UnflapError) return undefined;
    throw error;
  }
}

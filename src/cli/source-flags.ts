import { Command } from '@commander-js/extra-typings';
import type { PipelineOptions } from '../pipeline/options.ts';
import type { RenderOptions } from '../pipeline/render-options.ts';
import { lists, value, values } from './flags.ts';

/** Most flags have the name of their pipeline option. These three do not. */
type SourceFlags = Omit<RenderOptions, 'valueFiles' | 'configFile'> & {
  readonly app?: string[];
  readonly values?: string[];
  readonly config?: string;
};

/** A command that takes sources, with the flags that all of those share. */
export function sourceCommand(name: string): Command<[string[]], SourceFlags> {
  return new Command(name)
    .argument('[path...]', 'A Helm chart, a kustomization, a directory, a file, or - for standard input (default: .)')
    .optionsGroup('The source:')
    .option('--app <path>', 'Take the sources from the Applications in a file, a folder or - (repeatable)', values)
    .option('--repo <dir>', "The repository's root (default: the Git checkout that holds the source)", value)
    .option('--name <name>', "The Application's name, which is also the Helm release name", value)
    .option('-f, --values <file>', 'A value file for a chart (repeatable)', values)
    .option('--set <key=value>', "A chart's value, as with helm --set (repeatable)", values)
    .option('--allow-empty', 'Accept a source that yields no objects')
    .optionsGroup('The destination:')
    .option('-n, --namespace <name>', 'The destination namespace', value)
    .option('--kube-version <version>', "The cluster's Kubernetes version (default: the newest known)", value)
    .option('--api-versions <list>', 'The APIs that the cluster serves, joined by commas (repeatable)', lists)
    .option(
      '--crds <path>',
      'A file or a folder of CRDs that the source uses but does not include (repeatable)',
      values,
    )
    .optionsGroup('The rules:')
    .option('--enable <name>', 'Turn on a rule or a finding (repeatable)', lists)
    .option('--disable <name>', 'Turn off a rule or a finding (repeatable)', lists)
    .option('--config <file>', "A configuration file that overrides the source's .unflap.yaml", value)
    .optionsGroup('Options:');
}

export function pipelineOptions({ app, values, config, ...others }: SourceFlags): PipelineOptions {
  return { ...others, applications: app, valueFiles: values, configFile: config };
}

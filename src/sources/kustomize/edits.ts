import { writeFileSync } from 'node:fs';
import type { KustomizeOptions } from '../../argocd/source-options.ts';
import { type AppContext, substitute } from '../../argocd/variables.ts';
import { readDocuments } from '../../manifest/documents.ts';
import { listAt } from '../../manifest/path.ts';
import type { Fields } from '../../manifest/value.ts';
import { toYaml } from '../../manifest/write.ts';
import { readText } from '../../support/files.ts';
import { flags } from '../program.ts';

/** Applies the Application's options to a kustomization file, with the commands and in the order that Argo CD uses. */
export async function editKustomization(
  file: string,
  options: KustomizeOptions,
  app: AppContext,
  kustomize: (args: string[]) => Promise<unknown>,
): Promise<void> {
  const edit = async (
    command: string,
    operands: readonly (string | undefined)[] = [],
    switches: Record<string, boolean | undefined> = {},
  ): Promise<void> => {
    const given = operands.flatMap((operand) => operand || []);
    if (given.length > 0) await kustomize(['edit', ...command.split(' '), ...flags(switches), '--', ...given]);
  };
  const pairs = (map: Record<string, string> = {}, substitutes = true): string[] =>
    Object.entries(map).map(([key, value]) => `${key}:${substitutes ? substitute(value, app) : value}`);

  await edit('set nameprefix', [options.namePrefix]);
  await edit('set namesuffix', [options.nameSuffix]);
  await edit(
    'set image',
    options.images?.map((image) => substitute(image, app)),
  );
  await edit(
    'set replicas',
    options.replicas?.map(({ name, count }) => `${name}=${count}`),
  );
  await edit('add label', pairs(options.commonLabels), {
    force: options.forceCommonLabels,
    'without-selector': options.labelWithoutSelector,
    'include-templates': options.labelIncludeTemplates,
  });
  await edit('add annotation', pairs(options.commonAnnotations, options.commonAnnotationsEnvsubst === true), {
    force: options.forceCommonAnnotations,
  });
  await edit('set namespace', [options.namespace]);
  // No command adds a patch, and the one that adds a component would search and clone before we could check.
  const { patches = [], components = [] } = options;
  if (patches.length + components.length === 0) return;
  const kustomization = readDocuments(readText(file), file)[0]?.value as Fields | undefined;
  const added = {
    patches: [...listAt(kustomization, ['patches']), ...(patches as Fields[])],
    components: [...new Set([...listAt(kustomization, ['components']), ...components])],
  };
  writeFileSync(file, toYaml({ ...kustomization, ...added }));
}

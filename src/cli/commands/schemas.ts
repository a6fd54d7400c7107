import { requireCrds, writeCrds } from '../../config/compact.ts';
import { crdsAt } from '../../config/crd-files.ts';
import type { KubeObject } from '../../manifest/value.ts';
import { readStandardInput, STANDARD_INPUT } from '../../support/files.ts';
import { type Command, defineCommand } from '../command.ts';

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: `
A PATH is a file or a folder of CRDs, or "-" for standard input, which is the default:

  kubectl get crd -o json | unflap schemas > crds.json

Name the file under "crds" in .unflap.yaml, or put it in the sidecar's UNFLAP_CRD_DIR.`,
  flags: {},
  async run(_flags, operands) {
    const crds = await Promise.all((operands.length > 0 ? operands : ['-']).map(read));
    return { output: writeCrds(crds.flat()) };
  },
});

async function read(path: string): Promise<readonly KubeObject[]> {
  if (path !== '-') return crdsAt({ path, name: path }).load([]);
  return requireCrds([{ text: readStandardInput(), file: STANDARD_INPUT }], STANDARD_INPUT);
}

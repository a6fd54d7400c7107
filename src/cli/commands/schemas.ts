import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { readOperand, STANDARD_INPUT } from '../../support/files.ts';
import { action } from '../output.ts';

export const schemasCommand: CommandUnknownOpts = new Command('schemas')
  .summary('Turn CRDs into a compact schema file')
  .description(`Turn CRDs into a compact schema file:

  kubectl get crd -o json | unflap schemas > crds.json

Name the file under "crds" in .unflap.yaml, or put it in the sidecar's UNFLAP_CRD_DIR.`)
  .argument('[path...]', 'A file or a folder of CRDs, or - for standard input (default: -)')
  .action(
    action(async (paths) => {
      const { requireCrds, writeCrds } = await import('../../config/compact.ts');
      const { crdsAt } = await import('../../config/crd-files.ts');
      const crds = (paths.length > 0 ? paths : ['-']).map((path) =>
        path === '-' ? requireCrds([readOperand(path)], STANDARD_INPUT) : crdsAt({ path, name: path }).load([]),
      );
      return { output: writeCrds((await Promise.all(crds)).flat()) };
    }),
  );

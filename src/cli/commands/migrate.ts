import { dirname, resolve } from 'node:path';
import { formatId, identify } from '../../manifest/identity.ts';
import { encode, openFile, saveFiles, type TextFile } from '../../migrate/files.ts';
import { findObjects, isMovable } from '../../migrate/find.ts';
import { rewriteFile } from '../../migrate/rewrite.ts';
import { adviceOn } from '../../pipeline/migration-advice.ts';
import { UnflapError } from '../../support/errors.ts';
import { statOf } from '../../support/files.ts';
import { findCheckout, realPath } from '../../support/paths.ts';
import { type Command, defineCommand } from '../command.ts';
import { printable } from '../report.ts';

export const command: Command = defineCommand({
  usage: 'FILE...',
  details: `
Rewrites the sources of Applications and ApplicationSets, and keeps the rest of each file as it is.
FILE can be - for standard input. If anything is refused, nothing is printed or written.
Standard error says which Applications need "unflap state import" first, or will rotate generated values.`,
  flags: {
    write: { short: 'w', help: 'Edit the files in place of printing them' },
    revert: { help: 'Go back from the plugin to native sources' },
    repo: { value: 'DIR', help: 'The checkout of the sources (default: the one that holds each file)' },
    'no-render': { help: 'Do not pull and render charts to look for generated values' },
  },
  async run({ write, revert = false, repo, 'no-render': skipsRender }, names) {
    if (names.length === 0) throw new UnflapError('usage', 'migrate needs a file of Applications or ApplicationSets');
    if (write && names.includes('-')) throw new UnflapError('usage', '--write cannot edit standard input');
    if (repo && !statOf(repo)?.isDirectory()) throw new UnflapError('usage', `--repo: there is no folder "${repo}"`);
    const files = [...new Set(names)].map(openFile);
    const found = files.flatMap(({ text, name }) => findObjects(text, name));
    if (!found.some(isMovable))
      throw new UnflapError('usage', `no Application or ApplicationSet in ${names.join(', ')}`);

    const objects = found.map(({ object }) => object);
    const results = files.map((file) => {
      const root = realPath(
        resolve(repo ?? findCheckout(resolve(dirname(file.name))) ?? findCheckout(resolve()) ?? '.'),
      );
      return { ...file, root, ...rewriteFile(file.text, file.name, revert, { root, objects }) };
    });
    const refusals = results.flatMap(({ refusals }) => refusals.map(({ message }) => printable(message)));
    if (refusals.length > 0) throw new UnflapError('migration', refusals.join('\nunflap: '));

    const changed = results.filter(({ moves }) => moves.length > 0);
    for (const { name, root, moves } of changed) {
      for (const move of moves) {
        const subject = `${name}: ${formatId(identify(move.native))}`;
        for (const advice of await adviceOn(move, root, !skipsRender)) tell(`${subject}: ${advice}`);
      }
    }
    if (changed.length === 0) tell(`nothing to do: no source ${revert ? 'uses unflap' : 'is native'}`);
    if (!write) return { output: printed(results) };
    saveFiles(changed);
    for (const { name } of changed) tell(`rewrote ${name}`);
    return { output: '' };
  },
});

function tell(message: string): void {
  process.stderr.write(`${message.split('\n').map(printable).join('\n  ')}\n`);
}

function printed(files: readonly TextFile[]): string | Buffer {
  const [first, second] = files;
  if (first && !second) return encode(first);
  return files
    .map(({ text }, index) => (index === 0 || text.startsWith('---') ? '' : '---\n') + text.replace(/[^\n]$/, '$&\n'))
    .join('');
}

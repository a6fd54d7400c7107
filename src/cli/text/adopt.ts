import type { Adopted, AdoptReport } from '../../fleet/adopt.ts';
import { count } from '../../support/count.ts';
import { type Cell, line, prose } from './terminal.ts';

export function formatAdoption({ applications, dryRun }: AdoptReport): string {
  const adopted = applications.filter(({ failure }) => !failure);
  const changing = adopted.filter((each) => each.changing.length > 0).length;
  const total = `${dryRun ? 'Would adopt' : 'Adopted'} ${adopted.length} of ${count(applications.length, 'Application')}.`;
  const summary = [
    changing > 0 ? `${total} The first sync still changes ${changing} of them.` : total,
    ...(dryRun ? ['Nothing was written.'] : nextSteps(adopted)),
  ];
  return `${applications.map((each) => formatOne(each, dryRun)).join('')}\n${summary.map((text) => prose(text, 0)).join('')}`;
}

function outcomeOf({ failure, changing, isUnprotected }: Adopted): Cell {
  if (failure) return ['not adopted', 'red'];
  if (changing.length > 0) return ['the first sync still changes:', 'yellow'];
  return isUnprotected ? ['its values are at risk', 'yellow'] : ['nothing will change', 'green'];
}

function formatOne(adopted: Adopted, dryRun: boolean): string {
  const { name, failure, changing, kept, lastApplied, heldUntil, isUnprotected } = adopted;
  const [keeps, updates, holds] = dryRun ? ['Would keep', 'Would update', 'Would hold'] : ['Keeps', 'Updated', 'Holds'];
  const steps = [
    ...(failure?.split('\n') ?? []),
    kept.length > 0 && `${keeps} the live value of ${count(kept.length, 'generated field')}.`,
    lastApplied.length > 0 && `${updates} the last-applied annotation of ${lastApplied.join(', ')}.`,
    heldUntil && `${holds} automated sync until it is on the plugin, or until ${heldUntil}.`,
    isUnprotected &&
      'It deploys Applications, so its automated sync is not held, and a commit can replace its generated values. Migrate it first, or turn off its automated sync.',
  ];
  return [
    line([[name, 'bold'], outcomeOf(adopted)]),
    ...changing.map((field) => line([field], 4)),
    ...steps.map((text) => (text ? prose(text, 2) : '')),
  ].join('');
}

function nextSteps(adopted: readonly Adopted[]): string[] {
  const native = adopted.filter(({ isNative }) => isNative);
  const refreshed = adopted.filter(({ isNative, kept }) => !isNative && kept.length > 0).map(({ name }) => name);
  return [
    native.length > 0 && 'Next: run "unflap migrate --write" on their files, and commit.',
    native.some(({ kept }) => kept.length > 0) &&
      'A manual sync before then generates new values. If that happens, run "unflap adopt" again.',
    refreshed.length > 0 && `These already use the plugin and need a hard refresh: ${refreshed.join(', ')}.`,
  ].filter((text) => text !== false);
}

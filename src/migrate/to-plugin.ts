import {
  type BlockName,
  blocksOf,
  chartOf,
  isApplicationSet,
  isNative,
  isRendered,
  PLUGIN,
  textOf,
} from '../argocd/application.ts';
import { helmFiles, refSourcesOf, renamedFiles, sentSourceOf } from '../argocd/plugin-source.ts';
import { type Path, valueAt } from '../manifest/path.ts';
import type { Fields } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { UnflapError } from '../support/errors.ts';
import { dedent, type Entry, field, item, nested, print } from './entry.ts';
import { extractFlat, isSignpostsOnly, noteOf } from './flat.ts';
import { checkPlaceholders } from './placeholders.ts';
import { inheritedSource, type Rewrite, sourcePath } from './site.ts';

export const DEFAULT_REF = 'values';

/**
 * A comment after `path: .` that keeps the `ref` name for `--revert`. The field cannot stay: Argo CD 3.4's
 * controller panics on an Application whose only source has a `ref`.
 */
export const FORMER_REF = ': . # was ref';

export function toPlugin(rewrite: Rewrite): void {
  const { object, site, sources, yaml } = rewrite;
  const inherited = inheritedSource(object, site);
  for (const [index, source] of sources.entries()) {
    const inheritsPlugin = inherited && blocksOf(source).length === 0;
    if (isNative(source) && isRendered(source, site.spec) && !inheritsPlugin) convert(rewrite, source, index);
  }
  for (const [index, source] of [...sources.entries()].reverse()) {
    if (replacementOf(source, rewrite)) yaml.remove(['sources', index]);
  }
}

/** The chart source that replaces a ref-only source. Undefined if another source still needs the `ref`. */
function replacementOf(refSource: Fields, { sources }: Rewrite): Fields | undefined {
  const users = sources.filter((source) => refSourcesOf(source, sources).includes(refSource));
  const isRefOnly = Object.keys(refSource).every((key) => ['repoURL', 'targetRevision', 'ref'].includes(key));
  return isRefOnly && users.every((source) => sentSourceOf(source, sources) === refSource) ? users.at(-1) : undefined;
}

function convert(rewrite: Rewrite, source: Fields, index: number): void {
  const { sources, yaml, layout } = rewrite;
  const path = sourcePath(rewrite, index);
  const home = sentSourceOf(source, sources);
  const ambiguity = ambiguityOf(source, home, sources);
  if (ambiguity) throw new UnflapError('migration', ambiguity);
  for (const file of renamedFiles(source, sources, home !== source)) {
    const written = String(valueAt(source.helm, file.path));
    const place = [...path, 'helm', ...file.path];
    if (file.name.endsWith(written)) yaml.replacePrefix(place, '', file.name.slice(0, -written.length));
    else yaml.replacePrefix(place, written.slice(0, -file.name.length), '');
  }

  const blocks = yaml.keys(path).flatMap((key) => blocksOf(source).filter((name) => name === key));
  const parameters = blocks.flatMap((name) => blockParameters(rewrite, source, name, yaml.get([...path, name])));
  if (home !== source) {
    // The parameters keep the order of the two sources, so that `--revert` can restore it.
    parameters.splice(sources.indexOf(home) > index ? 0 : parameters.length, 0, swapChart(rewrite, source, home));
  }

  const list = parameters.length > 0 ? [nested('parameters', print(...parameters), layout.list)] : [];
  const [first, ...others] = blocks;
  const above = first ? yaml.get([...path, first]).above : '';
  yaml.set([...path, first ?? 'plugin'], {
    ...nested('plugin', print(field('name', PLUGIN), ...list), layout.map),
    above,
  });
  for (const name of others) yaml.remove([...path, name]);
}

/** Why it is unclear which files the source reads through a `ref`, if it is. */
function ambiguityOf(source: Fields, home: Fields, sources: readonly Fields[]): string | undefined {
  if (sources.some(({ ref }) => ref) && helmFiles(source.helm).some(({ name }) => name.startsWith('{{'))) {
    return 'a value file starts with a placeholder, so it could be in any source; start it with $values/ or ./';
  }
  if (home === source) return undefined;
  if (textOf(source, 'path').includes('{{')) {
    return 'its placeholders decide between a chart and a path; use one ApplicationSet for the charts and another for the paths';
  }
  if (!home.tagPrefix && !/\$\{?ARGOCD_APP_(?:SOURCE|REVISION)/.test(toJson(source.helm))) return undefined;
  return (
    'the Git repository becomes the source, which changes what tagPrefix, $ARGOCD_APP_SOURCE_* and ' +
    '$ARGOCD_APP_REVISION* refer to; replace them with their values'
  );
}

/** The block as one string, and in an ApplicationSet the flat parameters that take its placeholders. */
function blockParameters({ object, layout }: Rewrite, source: Fields, name: BlockName, { rest }: Entry): Entry[] {
  const note = noteOf(rest);
  const isBelow = rest.startsWith(`:${note}\n`);
  const body = isBelow ? rest.slice(note.length + 2) : rest.replace(/^\s*:\s*/, '');
  const written = isBelow ? dedent(body, /^( *)[^\s#]/m.exec(body)?.[1]?.length ?? 0) : body;
  const { text, parameters } = isApplicationSet(object)
    ? extractFlat(name, source[name], written, layout)
    : { text: written, parameters: [] };
  if (isApplicationSet(object)) checkPlaceholders(object, name, text);
  if (!note && isSignpostsOnly(text)) return parameters;
  // On `--revert`, a string with no final newline goes back on the line of its key.
  const ending = text.endsWith('\n') ? '+' : isBelow ? '' : '-';
  const indicators = (/^\n* /.test(text) ? layout.map : '') + ending;
  return [item(field('name', name), nested('string', text, layout.map, ` |${indicators}${note}`)), ...parameters];
}

/**
 * The chart's fields and those of the Git source trade places, each with its comments.
 * The first become the `chart` parameter, which is returned.
 */
function swapChart(rewrite: Rewrite, source: Fields, home: Fields): Entry {
  const { sources, yaml, layout } = rewrite;
  const chartPath = ['sources', sources.indexOf(source)];
  const homePath = ['sources', sources.indexOf(home)];
  const take = (from: Path, key: string, fallback: string): Entry =>
    yaml.has([...from, key]) ? yaml.get([...from, key]) : field(key, fallback);

  const { repoURL = '', name = '', version = '' } = chartOf(source) ?? {};
  const isSplit = repoURL !== source.repoURL;
  const chartFields = new Map([
    ['repoURL', isSplit ? field('repoURL', repoURL) : take(chartPath, 'repoURL', repoURL)],
    ['ref', isSplit ? field('name', name) : { ...take(chartPath, 'chart', name), key: 'name' }],
    ['targetRevision', { ...take(chartPath, 'targetRevision', version), key: 'version' }],
  ]);
  const order = new Set([...yaml.keys(homePath), ...chartFields.keys()]);
  const map = nested('map', print(...[...order].flatMap((key) => chartFields.get(key) ?? [])), layout.map);

  const replacesRefSource = replacementOf(home, rewrite) === source;
  const ref = take(homePath, 'ref', String(home.ref));
  const canNote = !yaml.isInFlow([...chartPath, 'repoURL']) && !ref.rest.includes('\n');
  const noted = canNote ? FORMER_REF + ref.rest : ': .';
  const rest = home.ref === DEFAULT_REF ? ref.rest.replace(DEFAULT_REF, '.') : noted;
  if (source.chart) yaml.remove([...chartPath, 'path']);
  // Argo CD cannot read value files from a chart source, so a `ref` on it has no effect.
  yaml.remove([...chartPath, 'ref']);
  yaml.set([...chartPath, source.chart ? 'chart' : 'path'], {
    key: 'path',
    ...(replacesRefSource ? { above: ref.above, rest } : { above: '', rest: ': .' }),
  });
  yaml.set([...chartPath, 'repoURL'], take(homePath, 'repoURL', String(home.repoURL)));
  yaml.set([...chartPath, 'targetRevision'], take(homePath, 'targetRevision', 'HEAD'));
  return { ...item(field('name', 'chart'), map), above: replacesRefSource ? yaml.get(homePath).above : '' };
}

import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import { isFields, type Value } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { compileGlob } from '../support/glob.ts';

/** An AppProject's `sourceRepos`, with those of the global projects that select it. `globals` is argocd-cm's list. */
export function sourceReposOf(project: Value, projects: readonly Value[], globals: readonly Value[]): string[] {
  const inherited = globals
    .filter((entry) => selects(valueAt(entry, ['labelSelector']), valueAt(project, ['metadata', 'labels'])))
    .flatMap((entry) =>
      projects.filter((each) => stringAt(each, ['metadata', 'name']) === stringAt(entry, ['projectName'])),
    );
  return [project, ...inherited].flatMap((each) => listAt(each, ['spec', 'sourceRepos']).map(String));
}

/** An empty selector selects everything. */
function selects(selector: Value | undefined, labels: Value | undefined): boolean {
  const wanted = valueAt(selector, ['matchLabels']);
  return (
    Object.entries(isFields(wanted) ? wanted : {}).every(([key, value]) => stringAt(labels, [key]) === String(value)) &&
    listAt(selector, ['matchExpressions']).every((expression) => {
      const label = stringAt(labels, [stringAt(expression, ['key']) ?? '']);
      const isListed = listAt(expression, ['values']).some((value) => String(value) === label);
      const verdicts = {
        In: isListed,
        NotIn: !isListed,
        Exists: label !== undefined,
        DoesNotExist: label === undefined,
      };
      return valueAt(verdicts, [stringAt(expression, ['operator']) ?? '']) === true;
    })
  );
}

/** As in Argo CD, a pattern with `!` refuses what it matches and permits all else. */
export function isSourcePermitted(sourceRepos: readonly string[], repoURL: string): boolean {
  const url = comparable(repoURL);
  // A pattern that does not compile matches nothing.
  const matches = (pattern: string): boolean =>
    attempt(() => compileGlob(comparable(pattern), 'gobwasPaths')(url)) ?? false;
  const denials = sourceRepos.filter((pattern) => pattern.startsWith('!'));
  if (denials.length > 0) return !denials.some((pattern) => matches(pattern.slice(1)));
  return sourceRepos.some((pattern) => comparable(pattern) === '*' || matches(pattern));
}

/** Argo CD passes URLs and patterns alike through Go's URL parser, which escapes braces and refuses a wildcard as port. */
function comparable(url: string): string {
  const text = url
    .trim()
    .toLowerCase()
    .replace(/\.git$/, '');
  if (/^[a-z]+:\/\/(?:[^/]*@)?[^/@[]*:\d*[^\d/@][^/@]*(?:\/|$)/.test(text)) return '';
  return text.replace(/[{}]/g, encodeURIComponent);
}

/** The `repoURL` of the native source that pulls this chart. One that starts with `oci://` names the chart itself. */
export function nativeRepoUrl({ repoURL, name }: { repoURL: string; name: string }): string {
  return repoURL.startsWith('oci://') ? `${repoURL.replace(/\/+$/, '')}/${name}` : repoURL;
}

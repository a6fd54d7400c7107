import { isApplication, isNative, sourcesOf } from '../argocd/application.ts';
import { helmUrls } from '../argocd/plugin-source.ts';
import { isReleased, NEWER_OPTIONS } from '../argocd/releases.ts';
import { formatPath, type Path, valueAt } from '../manifest/path.ts';
import { type Fields, isFields, isZero, type Value } from '../manifest/value.ts';
import { shownUrl } from '../support/url.ts';
import type { Move } from './obstacles.ts';
import { sitesOf } from './site.ts';

/** Why an option would not do the same natively and on the plugin, if there is such an option. */
export function unportableOption({ native, isRevert }: Move): string | undefined {
  // In an Application read from the cluster, a null was not dropped, so it already reaches Helm.
  const keepsNulls = !isRevert && isApplication(native) && valueAt(native, ['metadata', 'uid']) !== undefined;
  return sitesOf(native)
    .flatMap(({ spec }) => sourcesOf(spec).filter(isNative))
    .flatMap((source) => [newerOption(source), !keepsNulls && droppedNull(source), !isRevert && unsupportedUrl(source)])
    .find((reason) => typeof reason === 'string');
}

function newerOption(source: Fields): string | undefined {
  const [option, release] =
    Object.entries(NEWER_OPTIONS).find(([option, release]) => {
      const value = valueAt(source, option.split('.'));
      return value && !isZero(value) && !isReleased(release);
    }) ?? [];
  if (!option) return undefined;
  return `${option} works on the plugin, but natively only from Argo CD ${release}, which is later than UNFLAP_ARGOCD_VERSION; delete it`;
}

/** Client-side apply and the ApplicationSet controller drop a null. Inside a parameter's text it always survives. */
function droppedNull(source: Fields): string | undefined {
  const path = findNull(valueAt(source, ['helm', 'valuesObject']), ['helm', 'valuesObject']);
  if (!path) return undefined;
  return (
    `${formatPath(path)} is null. Client-side apply and ApplicationSets drop that null, but the plugin passes it to Helm, which ` +
    "deletes the chart's default. To keep the default, remove the key. To delete it, move the values to helm.values"
  );
}

function findNull(value: Value | undefined, path: Path): Path | undefined {
  if (Array.isArray(value)) return value.map((item, index) => findNull(item, [...path, index])).find(Boolean);
  return Object.entries(isFields(value) ? value : {})
    .map(([key, child]) => (child === null ? [...path, key] : findNull(child, [...path, key])))
    .find(Boolean);
}

function unsupportedUrl(source: Fields): string | undefined {
  const url = helmUrls(source.helm).find((each) => !/^https?:/i.test(each));
  return (
    url && `"${shownUrl(url)}" needs a Helm plugin, and unflap runs none; keep the file in Git, or serve it over HTTPS`
  );
}

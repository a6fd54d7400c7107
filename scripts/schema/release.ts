import { dirname, join } from 'node:path';
import { type Checkout, checkout } from './checkout.ts';
import { type GoField, type GoType, markerValues, parseGoTypes } from './go-types.ts';

/** The facts of one Kubernetes release, in the notation of src/schema/table.ts. */
export interface Release {
  readonly kinds: Map<string, string>;
  readonly types: Map<string, Map<string, string>>;
}

const API_PACKAGES: Record<string, RegExp> = {
  api: /^\w+\/v\w+\/register\.go$/,
  'apiextensions-apiserver': /^pkg\/apis\/apiextensions\/v1\/register\.go$/,
  'kube-aggregator': /^pkg\/apis\/apiregistration\/v1\/register\.go$/,
};

/** Go's own types, and those with a JSON form of their own. */
const LEAVES = new Map(
  Object.entries({
    string: ['string', 'UID', 'NodeName', 'Duration'],
    integer: ['int', 'int32', 'int64', 'uint32', 'uint64'],
    number: ['float64'],
    boolean: ['bool'],
    bytes: ['[]byte'],
    quantity: ['Quantity'],
    'int-or-string': ['IntOrString'],
    time: ['Time', 'MicroTime'],
    any: ['RawExtension', 'JSON', 'FieldsV1', 'JSONSchemaPropsOrStringArray'],
  }).flatMap(([leaf, names]) => names.map((name) => [name, leaf])),
);

const SCHEMA_OR_OTHER = /JSONSchemaPropsOr(?:Array|Bool)$/;

export function readRelease(clones: string, minor: number): Release {
  const release: Release = { kinds: new Map(), types: new Map() };
  const checkouts = new Map<string, Checkout>();
  const packages = new Map<string, Map<string, GoType>>();

  function repository(name: string): Checkout {
    const found = checkouts.get(name) ?? checkout(join(clones, name), `v0.${minor}.0`);
    checkouts.set(name, found);
    return found;
  }

  function typesIn(importPath: string): Map<string, GoType> {
    const [, name = '', ...folder] = importPath.split('/');
    const isTypesFile = (file: string): boolean =>
      dirname(file) === folder.join('/') && /(?<!generated.*|_test)\.go$/.test(file);
    const { files, read } = repository(name);
    const found =
      packages.get(importPath) ??
      new Map(
        files()
          .filter(isTypesFile)
          .flatMap((file) => [...parseGoTypes(read(file))]),
      );
    packages.set(importPath, found);
    return found;
  }

  function lookUp(reference: string, from: GoType, fromPath: string): { name: string; type: GoType; path: string } {
    const [name = '', alias] = reference.split('.').reverse();
    const path = alias ? (from.imports.get(alias) ?? '') : fromPath;
    const type = typesIn(path).get(name);
    if (!type) throw new Error(`${fromPath} in 1.${minor} uses ${reference}, which was not found`);
    return { name, type, path };
  }

  /** The table's notation for a Go type, and the declaration that it came from. */
  function describe(reference: string, from: GoType, path: string): { notation: string; type?: GoType } {
    const leaf = LEAVES.get(reference.replace(/^\w+\./, ''));
    if (leaf) return { notation: leaf };
    const [, container, item] = /^(\[\]|map\[[\w.]+\])\*?(.+)/.exec(reference) ?? [];
    if (item) return { notation: (container === '[]' ? '[]' : '{}') + describe(item, from, path).notation };

    const found = lookUp(reference.replace(SCHEMA_OR_OTHER, 'JSONSchemaProps'), from, path);
    if (found.type.underlying) return describe(found.type.underlying, found.type, found.path);
    const notation = `${found.path.split('/').slice(-2).join('/')}.${found.name}`;
    if (!release.types.has(notation)) {
      release.types.set(notation, new Map()); // Types refer to themselves.
      release.types.set(notation, new Map(fieldsOf(found.type, found.path)));
    }
    return { notation, type: found.type };
  }

  function fieldsOf(type: GoType, path: string): [string, string][] {
    return (type.fields ?? []).flatMap((field): [string, string][] => {
      if (field.jsonName) return [[field.jsonName, describeField(field, type, path)]];
      const embedded = lookUp(field.type, type, path);
      return fieldsOf(embedded.type, embedded.path);
    });
  }

  function describeField(field: GoField, owner: GoType, path: string): string {
    const isPointer = field.type.startsWith('*');
    const { notation, type } = describe(field.type.replace('*', ''), owner, path);
    const options = field.tags.get('json')?.split(',') ?? [];
    // encoding/json never omits a struct for being empty, and these leaves are structs in Go.
    const isStruct = type !== undefined || ['quantity', 'int-or-string', 'time', 'any'].includes(notation);
    const isOmitted = options.includes('omitzero') || (options.includes('omitempty') && (isPointer || !isStruct));
    const [defaultValue] = markerValues(field, 'default').flatMap((value) => /^"(\w+)"$/.exec(value)?.[1] ?? []);
    const flags = [
      ...(notation.startsWith('[]')
        ? [listSemantics(field)]
        : (isAtomic(field) ?? (type && isAtomic(type)))
          ? ['atomic']
          : []),
      ...(field.type.endsWith('ResourceList') && !path.includes('/node/') ? ['milli'] : []),
      ...(SCHEMA_OR_OTHER.test(field.type) ? ['loose'] : []),
      ...(defaultValue ? [`default=${defaultValue}`] : []),
    ];
    return [`${isPointer ? '*' : ''}${notation}${isOmitted ? '?' : ''}`, ...flags].join(',');
  }

  function addKinds(name: string, folder: string): void {
    const { files, read } = repository(name);
    const path = `k8s.io/${name}/${folder}`;
    const group = /GroupName = "(.*)"/.exec(read(`${folder}/register.go`))?.[1];
    const apiVersion = [group, folder.split('/').at(-1)].filter(Boolean).join('/');
    const lifecycleFile = `${folder}/zz_generated.prerelease-lifecycle.go`;
    const lifecycle = files().includes(lifecycleFile) ? read(lifecycleFile) : '';
    for (const [kind, type] of typesIn(path)) {
      const removedIn = new RegExp(`\\*${kind}\\) APILifecycleRemoved.*\\s+return 1, (\\d+)`).exec(lifecycle)?.[1];
      // Binding is the one served kind that has no generated client.
      const hasClient = type.markers.includes('genclient') && !type.markers.includes('genclient:noVerbs');
      const isResource = hasClient || (apiVersion === 'v1' && kind === 'Binding');
      if (!isResource || minor >= Number(removedIn ?? Infinity)) continue;
      const scope = type.markers.includes('genclient:nonNamespaced') ? ',cluster' : '';
      release.kinds.set(`${apiVersion}/${kind}`, describe(kind, type, path).notation + scope);
    }
  }

  for (const [name, registerFile] of Object.entries(API_PACKAGES)) {
    for (const file of repository(name).files()) if (registerFile.test(file)) addKinds(name, dirname(file));
  }
  return release;
}

function isAtomic(declaration: GoField | GoType): boolean | undefined {
  const [stated] = [...markerValues(declaration, 'structType'), ...markerValues(declaration, 'mapType')];
  return stated === undefined ? undefined : stated === 'atomic';
}

/** Without a list type, server-side apply goes by the strategic merge tags. */
function listSemantics(field: GoField): string {
  const mergeKey = field.tags.get('patchMergeKey');
  const byTags = field.tags.get('patchStrategy')?.includes('merge') ? (mergeKey ? 'map' : 'set') : 'atomic';
  const [listType = byTags] = markerValues(field, 'listType');
  return listType === 'map' ? `keys=${markerValues(field, 'listMapKey').join('+') || mergeKey}` : listType;
}

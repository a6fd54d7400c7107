// Reads type declarations from gofmt-formatted source, where each field has a line to itself.

export interface GoField {
  /** Empty for an embedded struct whose fields are inlined. */
  readonly jsonName: string;
  readonly type: string;
  readonly tags: ReadonlyMap<string, string>;
  readonly markers: readonly string[];
}

export interface GoType {
  readonly markers: readonly string[];
  /** Import paths by the name that the declaring file gives them. */
  readonly imports: ReadonlyMap<string, string>;
  readonly fields?: GoField[];
  /** What a type that is not a struct stands for. */
  readonly underlying?: string;
}

export function parseGoTypes(source: string): Map<string, GoType> {
  const imports = new Map<string, string>();
  for (const [, alias, path = '', last = ''] of source.matchAll(
    /^(?:\t|import )(?:(\w+) )?"(k8s\.io\/.*\/(\w+))"$/gm,
  )) {
    imports.set(alias ?? last, path);
  }
  const types = new Map<string, GoType>();
  let markers: string[] = [];
  let fields: GoField[] | undefined;
  for (const line of source.split('\n').map((text) => text.trim())) {
    const marker = /^\/\/ ?\+(\S+)/.exec(line)?.[1];
    if (marker) markers.push(marker);
    if (line === '' || line.startsWith('//')) continue;

    const [, name, underlying] = /^type (\w+) (?:= )?(\S+)/.exec(line) ?? [];
    if (name && underlying?.startsWith('struct')) {
      types.set(name, { markers, imports, fields: [] });
      fields = line.endsWith('}') ? undefined : types.get(name)?.fields;
    } else if (name) types.set(name, { markers, imports, underlying });
    else if (line === '}') fields = undefined;
    else fields?.push(...parseField(line, markers));
    markers = [];
  }
  return types;
}

function parseField(line: string, markers: string[]): GoField[] {
  const [, type, tagText = ''] = /^(?:\w+\s+)?(\S+)\s+`(.*)`/.exec(line) ?? [];
  const tags = new Map([...tagText.matchAll(/(\w+):"(.*?)"/g)].map(([, key = '', value = '']) => [key, value]));
  const jsonName = tags.get('json')?.split(',')[0];
  return type && jsonName !== undefined && jsonName !== '-' ? [{ jsonName, type, tags, markers }] : [];
}

/** The values of a marker such as `+listMapKey=name`. */
export function markerValues({ markers }: GoField | GoType, name: string): string[] {
  return markers.filter((marker) => marker.startsWith(`${name}=`)).map((marker) => marker.slice(name.length + 1));
}

export interface Import {
  readonly path: string;
  readonly isCode: boolean;
}

export function findImports(code: string): Import[] {
  return [...code.matchAll(/import(str|bin)?\s*(["'])(.*?)\2/g)].map(([, kind, , path = '']) => ({
    path,
    isCode: !kind,
  }));
}

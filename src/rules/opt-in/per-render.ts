import type { KubeObject } from '../../manifest/value.ts';

type Objects = readonly KubeObject[];

/** Works something out once for a render's objects, however many of them ask. */
export function perRender<T>(compute: (objects: Objects) => T): (objects: Objects) => T {
  const results = new WeakMap<Objects, T>();
  return (objects) => {
    const result = results.get(objects) ?? compute(objects);
    results.set(objects, result);
    return result;
  };
}

import type { Path } from '../manifest/path.ts';
import type { Change } from '../rules/draft.ts';

/** Finds a rule's change at, above or below a path. List indexes are ignored, because items may have moved. */
export function changeFinder(changes: readonly Change[]): (path: Path) => Change | undefined {
  const shapesOf = (path: Path): string[] => {
    let shape = '';
    return path.map((key) => (shape += typeof key === 'number' ? '[]' : JSON.stringify(key)));
  };
  const at = new Map(changes.map((change) => [shapesOf(change.path).at(-1), change]));
  const inside = new Map(changes.flatMap((change) => shapesOf(change.path).map((shape) => [shape, change] as const)));
  return (path) => {
    const shapes = shapesOf(path);
    return at.get(shapes.findLast((shape) => at.has(shape))) ?? inside.get(shapes.at(-1) ?? '');
  };
}

import type { Path } from '../manifest/path.ts';
import type { Change } from '../rules/draft.ts';

/** Finds the change that a rule made at a path, around it or inside it. Items may have moved, so any index fits. */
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

import { identify, type ObjectId } from '../manifest/identity.ts';
import { childAt, type Path, valueAt } from '../manifest/path.ts';
import { type Fields, isEqual, isZero, type KubeObject, setField, type Value } from '../manifest/value.ts';
import type { Catalog } from '../schema/catalog.ts';
import type { KindSchema } from '../schema/model.ts';
import { type Node, type Visitor, walk } from '../schema/walk.ts';

/** One rewrite. Without `before` it added a field, and without `after` it removed one. */
export interface Change {
  readonly object: ObjectId;
  readonly rule: string;
  readonly path: Path;
  readonly before?: Value;
  readonly after?: Value;
}

/** What the rules may know beyond one object. There is one for each render. */
export interface Surroundings {
  readonly catalog: Catalog;
  /** Every object of the render, before any rule. */
  readonly objects: readonly KubeObject[];
  /** The spec of an Application or an ApplicationSet once it is on the plugin. The pipeline supplies it. */
  migratedSpec?(object: KubeObject): Fields | undefined;
}

type Container = Fields | Value[];

/** An object while the rules work on it. Every write is recorded, and the rendered object is never changed. */
export class Draft {
  readonly surroundings: Surroundings;
  readonly kind: KindSchema;
  readonly changes: Change[] = [];
  /** The rule that writes are recorded under. */
  rule = '';
  readonly #id: ObjectId;
  readonly #copies = new Set<Container>();
  #object: KubeObject;
  #emptyValues: Node[] | undefined;

  constructor(rendered: KubeObject, surroundings: Surroundings) {
    this.surroundings = surroundings;
    this.kind = surroundings.catalog.kindOf(rendered);
    this.#id = identify(rendered);
    this.#object = rendered;
  }

  get object(): KubeObject {
    return this.#object;
  }

  /** A visitor may set and remove the fields of maps and structs, but not the items of a list. */
  walk(visit: Visitor): void {
    walk({ value: this.#object, schema: this.kind.schema }, visit);
  }

  /** The nulls and zero values. Cached until the next write, so that most objects are walked only once. */
  emptyValues(): readonly Node[] {
    if (this.#emptyValues) return this.#emptyValues;
    const emptyValues: Node[] = [];
    this.walk((node) => {
      if (node.value === null || isZero(node.value)) emptyValues.push(node);
    });
    this.#emptyValues = emptyValues;
    return emptyValues;
  }

  /** The map or list that holds the path's last step must exist. */
  set(path: Path, value: Value): void {
    this.#write(path, value);
  }

  remove(path: Path): void {
    this.#write(path, undefined);
  }

  #write(path: Path, after: Value | undefined): void {
    const before = valueAt(this.#object, path);
    const key = path.at(-1);
    if (key === undefined || isEqual(before, after)) return;

    this.#emptyValues = undefined;
    this.#object = this.#writableCopy(this.#object);
    let container: Container = this.#object;
    for (const step of path.slice(0, -1)) {
      const child: Container = this.#writableCopy(childAt(container, step) as Container);
      put(container, step, child);
      container = child;
    }
    put(container, key, after);
    this.changes.push({
      object: this.#id,
      rule: this.rule,
      path,
      ...(before !== undefined && { before }),
      ...(after !== undefined && { after }),
    });
  }

  #writableCopy<T extends Container>(container: T): T {
    if (this.#copies.has(container)) return container;
    const copy = (Array.isArray(container) ? [...container] : { ...container }) as T;
    this.#copies.add(copy);
    return copy;
  }
}

function put(container: Container, key: string | number, value: Value | undefined): void {
  if (Array.isArray(container)) {
    if (value === undefined) container.splice(Number(key), 1);
    else container[Number(key)] = value;
  } else if (value === undefined) delete container[key];
  else setField(container, String(key), value);
}

import { joinedAt } from './joined.ts';
import { childAt, type Path } from './path.ts';
import { type Fields, isFields, type KubeObject, type Value } from './value.ts';

export const MASK = '********';

/** The part of an object that a value is in. In a Secret, everything is masked unless it is known to be harmless. */
type Place = 'outside' | 'secret' | 'metadata' | 'tags' | 'hidden' | 'content';

const HARMLESS_FIELDS = ['apiVersion', 'kind', 'type', 'immutable'];
const METADATA_FIELDS = `name generateName namespace selfLink uid resourceVersion generation creationTimestamp
  deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields`.split(/\s+/);
/** kubectl, kapp, Rancher and OpenShift each keep a copy of the object, or of its token, in an annotation. */
const COPY_ANNOTATION = /applied|original|token-secret\.value/;
const DATA_FIELDS = ['data', 'stringData'];

/** The object with the values of every Secret in it masked. Keys, nulls and empty values stay. */
export function maskObject(object: KubeObject): KubeObject {
  return maskAt(object, [], object) as KubeObject;
}

/** Masks a value that is, was or will be at this path of the object. */
export function maskAt(object: KubeObject, path: Path, value: Value): Value {
  let place: Place = isSecretKind(object.kind) ? 'secret' : 'outside';
  let holder: Value | undefined = object;
  for (const key of path) [place, holder] = [placeIn(holder, key, entering(holder, place)), childAt(holder, key)];
  return mask(value, entering(holder, place));
}

function mask(value: Value, place: Place): Value {
  if (value === null || value === '') return value;
  // An unquoted value in braces is read as a map, whose keys are the secret.
  if (place === 'content') return MASK;
  if (Array.isArray(value)) return value.map((item, index) => mask(item, placeOf(index, place)));
  if (!isFields(value)) return place !== 'outside' || containsSecretManifest(value) ? MASK : value;
  const inside = entering(value, place);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mask(item, placeIn(value, key, inside))]));
}

/**
 * Whether a field of an object holds a Secret's values. The kind alone does not tell: it may be mistyped, or be
 * that of the next object in a file without `---`.
 */
export function isSecretField(object: Fields, field: string): boolean {
  if (!DATA_FIELDS.includes(field) || typeof object.kind !== 'string') return false;
  if (object.kind === 'ConfigMap') return field === 'stringData' || joinedAt(object) !== undefined;
  return 'apiVersion' in object;
}

function placeIn(holder: Value | undefined, key: string | number, place: Place): Place {
  return place === 'outside' && isFields(holder) && isSecretField(holder, String(key)) ? 'hidden' : placeOf(key, place);
}

function placeOf(key: string | number, holder: Place): Place {
  const name = String(key);
  switch (holder) {
    case 'secret':
      return name === 'metadata' ? name : HARMLESS_FIELDS.includes(name) ? 'outside' : 'hidden';
    case 'metadata':
      if (name === 'annotations' || name === 'labels') return 'tags';
      return METADATA_FIELDS.includes(name) ? 'outside' : 'hidden';
    case 'tags':
      return COPY_ANNOTATION.test(name) || DATA_FIELDS.includes(name) ? 'hidden' : 'outside';
    case 'hidden':
      return 'content';
    default:
      return holder;
  }
}

/** A Secret may be embedded in another object. A reference to one has neither metadata nor data. */
function entering(value: Value | undefined, place: Place): Place {
  if (place !== 'outside' || !isFields(value)) return place;
  const hasContent = 'metadata' in value || 'data' in value || 'stringData' in value;
  return isSecretKind(value.kind) && hasContent ? 'secret' : place;
}

function isSecretKind(kind: Value | undefined): boolean {
  return typeof kind === 'string' && kind.toLowerCase() === 'secret';
}

/** Text that holds a Secret as YAML or JSON, such as a Workflow's manifest or another object's last-applied. */
function containsSecretManifest(value: Value): boolean {
  return (
    typeof value === 'string' &&
    /\bkind[\\"']{0,8}: *[\\"']{0,8}Secret\b/.test(value) &&
    /\b(?:data|stringData)[\\"']{0,8}:/.test(value)
  );
}

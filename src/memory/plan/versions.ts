import { isFields, type Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import type { Part, Result } from '../../sources/intercept/call.ts';
import { digest } from '../../support/digest.ts';
import { lifetimeOf, renewalTime } from '../calls/certificates.ts';
import { kindOf } from '../calls/functions.ts';
import type { AnsweredCall, Run } from '../calls/run.ts';
import type { Live } from '../import/read-back.ts';
import { fits, importedResult } from '../import/results.ts';
import { isSecretData } from '../landings/fields.ts';
import { describe, type Landing } from '../landings/landings.ts';
import type { PlacedCall } from '../landings/treatment.ts';
import { type KeptValue, randomId, type StateRecord, type Version } from '../stores/record.ts';
import { isUnmade } from './plan.ts';

/** A kept call, and the result that it gets. */
export interface Assignment {
  readonly placed: PlacedCall;
  /** Absent for a value that nothing was remembered of. */
  readonly value?: KeptValue;
  readonly version: Version;
  /** A digest of the call, its arguments and all its landings. */
  readonly signature: string;
  /** Whether this render makes the version, or reads it from imported objects. */
  readonly origin: 'stored' | 'made' | 'imported';
  readonly readFrom: readonly Landing[];
  /** The version that this one replaces, because it expires soon or was imported without its key. */
  readonly replaced?: Version;
}

export interface Circumstances {
  readonly record: StateRecord;
  /** The run on real results, for the arguments that it gave. */
  readonly real: Run;
  readonly live?: Live;
  /** The versions that earlier rounds of this render have begun. */
  readonly drafts: Map<string, Version>;
  readonly request: Request;
}

export interface Request {
  /** The revision, if it is one that the Application does not track. */
  readonly preview?: string;
  /** A digest of the chart, its values and options. */
  readonly inputs: string;
  /** A digest of the repository and the path. Two sources of one chart and release share a record. */
  readonly origin: string;
}

/** Finds or begins a version for each kept call, in order, since one result can be an argument of the next call. */
export async function assignVersions(
  values: ReadonlyMap<PlacedCall, KeptValue | undefined>,
  circumstances: Circumstances,
  needed = new Set<PlacedCall>(),
): Promise<Assignment[]> {
  const assigned = new Map<AnsweredCall, Assignment>();
  const inputsOf = ({ inputs }: PlacedCall): Assignment[] => inputs.flatMap((input) => assigned.get(input) ?? []);
  for (const [placed, value] of values) {
    assigned.set(placed.call, await assign(placed, value, inputsOf(placed), needed.has(placed), circumstances));
  }
  // A certificate cannot be made under an authority that was imported without its key.
  const lacking = [...assigned.values()]
    .flatMap(({ placed, origin }) => (origin === 'made' ? inputsOf(placed) : []))
    .filter(({ placed, version }) => !has(version, partsOf(placed.call)));
  if (lacking.length === 0) return [...assigned.values()];
  return assignVersions(values, circumstances, new Set([...needed, ...lacking.map(({ placed }) => placed)]));
}

async function assign(
  placed: PlacedCall,
  value: KeptValue | undefined,
  inputs: readonly Assignment[],
  isNeededWhole: boolean,
  { record, real, live, drafts, request }: Circumstances,
): Promise<Assignment> {
  const { call, landings } = placed;
  const realCall = real.calls.find(({ key }) => key === call.key);
  const basis = basisOf(call, realCall, inputs, record.salt);
  const args = realArguments(call, realCall, inputs, real);
  // A previewed branch could have chosen arguments that differ between the runs.
  const isPlain = toJson(call.args) === toJson(realCall?.args) || (inputs.length > 0 && args !== undefined);
  const signature = digest([
    record.salt,
    call.site.source,
    call.name,
    basis,
    isPlain ? String(Number(call.args[0])) : request.inputs,
    ...landings.map(describe),
  ]);
  const candidates = value?.versions.filter((version) => version.basis === basis) ?? [];
  const stored =
    candidates.find(({ preview }) => preview?.call === signature) ?? candidates.find(({ preview }) => !preview);
  const draft = (origin: Assignment['origin'], fields: Partial<Version>, readFrom: Landing[] = []): Assignment => {
    const key = `${call.key} ${basis} ${origin}`;
    const length = /^rand(?!Int)/.test(call.name) ? Number(call.args[0]) : undefined;
    const version = drafts.get(key) ?? {
      id: randomId(),
      basis,
      length,
      result: {},
      shown: [],
      revealing: [],
      ...fields,
    };
    drafts.set(key, version);
    return {
      placed,
      value,
      signature,
      version: { ...version, isReplacement: stored !== undefined || undefined },
      origin,
      readFrom,
    };
  };

  let found: Assignment | undefined = stored && {
    placed,
    value,
    signature,
    version: stored,
    origin: 'stored',
    readFrom: [],
  };
  if (stored && call.name === 'randInt' && !(await fits(call, stored.result.value ?? '', call.args))) found = undefined;
  const isSkipped = record.imported?.skipsCertificates && partsOf(call).includes('Cert');
  if (live && !isSkipped && inputs.every(({ origin }) => origin !== 'made')) {
    const imported = await importedResult(placed, live, args);
    const isNews = Object.entries(imported?.result ?? {}).some(([part, text]) => stored?.result[part as Part] !== text);
    if (imported && isNews)
      found = draft('imported', { result: imported.result, shown: imported.shown, isImported: true }, imported.from);
    else if (imported && found) found = { ...found, readFrom: imported.from };
    else if (!found && landings.length === 0) found = draft('imported', { isImported: true });
  }

  const wanted = partsOf(call).filter((part) => isNeededWhole || landings.some((landing) => landing.part === part));
  const lifetime = lifetimeOf(found?.version.result.Cert);
  const isDue = lifetime && Date.now() >= renewalTime(lifetime) && renewsItself(placed, inputs);
  if (found && has(found.version, wanted) && !isDue) return found;
  return { ...draft('made', {}), replaced: found?.version };
}

/** A `gen...WithKey` is given its key. */
function partsOf({ name }: AnsweredCall): Part[] {
  if (!['authority', 'certificate'].includes(kindOf(name))) return ['value'];
  return name.endsWith('WithKey') ? ['Cert'] : ['Cert', 'Key'];
}

function has(version: Version, parts: readonly Part[]): boolean {
  return isUnmade(version) || parts.every((part) => version.result[part] !== undefined);
}

/** Whether a new certificate would be trusted wherever the old one is. */
export function renewsItself(placed: PlacedCall, inputs: readonly Assignment[]): boolean {
  if (!placed.call.name.startsWith('genSigned')) return isTrustedOnlyHere(placed);
  return inputs.every((input) => has(input.version, partsOf(input.placed.call)) || isTrustedOnlyHere(input.placed));
}

/** The render hands it to the API server as a `caBundle`, and otherwise only to Secrets. Or it hands it to nobody. */
export function isTrustedOnlyHere({ landings }: PlacedCall): boolean {
  const uses = landings.filter(({ part }) => part === 'Cert');
  const isBundle = ({ path }: Landing): boolean => path.at(-1) === 'caBundle';
  return uses.length === 0 || (uses.some(isBundle) && uses.every((use) => isBundle(use) || isSecretData(use)));
}

/** A digest of the arguments that a result must match, such as host names. Lengths and lifetimes are left out. */
function basisOf(
  call: AnsweredCall,
  real: AnsweredCall | undefined,
  inputs: readonly Assignment[],
  salt: string,
): string {
  const kind = kindOf(call.name);
  // To shuffle random text is one more way to make a password.
  const isPlainShuffle = call.name === 'shuffle' && toJson(call.args) === toJson(real?.args);
  if (['text', 'integer', 'time'].includes(kind) && !isPlainShuffle) return '';
  const days = kind === 'authority' ? 1 : kind === 'certificate' ? 3 : -1;
  const args = call.args
    .filter((_, index) => index !== days)
    .map((arg) => (Array.isArray(arg) && arg.length === 0 ? null : arg));
  const named = replaceResults(
    args,
    inputs.map(({ placed, version }) => [placed.call.result, { value: version.id, Cert: version.id, Key: '' }]),
  );
  return digest([salt, call.name, toJson(named)]);
}

/** What the call is given when its inputs have their real results. Undefined where that cannot be told. */
function realArguments(
  call: AnsweredCall,
  realCall: AnsweredCall | undefined,
  inputs: readonly Assignment[],
  real: Run,
): Value[] | undefined {
  const resultIn = ({ placed }: Assignment): Result =>
    real.calls.find(({ key }) => key === placed.call.key)?.result ?? {};
  const asRun = replaceResults(
    [...call.args],
    inputs.map((input) => [input.placed.call.result, resultIn(input)]),
  );
  const isKnown = inputs.every(({ placed, version }) => partsOf(placed.call)[0] !== 'value' || version.result.value);
  if (!isKnown || toJson(asRun) !== toJson(realCall?.args)) return undefined;
  return replaceResults(
    [...call.args],
    inputs.map(({ placed, version }) => [placed.call.result, { Cert: '', ...version.result }]),
  );
}

/** Puts the second result of each pair in the place of the first. */
export function replaceResults<T extends Value>(value: T, pairs: readonly (readonly [Result, Result])[]): T {
  if (Array.isArray(value)) return value.map((item) => replaceResults(item, pairs)) as T;
  if (isFields(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaceResults(item, pairs)])) as T;
  }
  const texts = pairs.flatMap(([from, to]) =>
    Object.entries(from).map(([part, text]) => [text, to[part as Part] ?? text] as const),
  );
  if (typeof value !== 'string') return value;
  return texts.reduce<string>((text, [from, to]) => (from ? text.replaceAll(from, () => to) : text), value) as T;
}

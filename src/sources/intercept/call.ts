import type { Fields, Value } from '../../manifest/value.ts';

/** The template functions whose result differs from one render to the next. `htpasswd` is asked for as `bcrypt`. */
export const VARYING_FUNCTIONS = [
  'randAlphaNum',
  'randAlpha',
  'randAscii',
  'randNumeric',
  'randBytes',
  'randInt',
  'uuidv4',
  'shuffle',
  'now',
  'bcrypt',
  'encryptAES',
  'genPrivateKey',
  'genCA',
  'genCAWithKey',
  'genSelfSignedCert',
  'genSelfSignedCertWithKey',
  'genSignedCert',
  'genSignedCertWithKey',
] as const;

export type VaryingFunction = (typeof VARYING_FUNCTIONS)[number];

/** A place in a template that calls a function. One site can run many times. */
export interface Site {
  /** The named template or the file, the function, and which use of it there. Most edits leave it the same. */
  readonly id: string;
  readonly file: string;
  readonly line: number;
  /** That line of the template. */
  readonly source: string;
  /** It stands under `annotations:` or `labels:`. */
  readonly isInMetadata: boolean;
}

export interface Call {
  readonly site: Site;
  readonly name: VaryingFunction;
  readonly args: readonly Value[];
  /** Inside `range`: the keys or names of the items that the loops are at. Otherwise empty. */
  readonly item: string;
  /** Directly inside a loop that counts: the number that it is at. */
  readonly step?: number;
  /** It stands for all the calls of one such loop. */
  readonly isSeries?: boolean;
}

/** A certificate has `Cert` and `Key`. Any other result is a `value`. */
export type Part = 'value' | 'Cert' | 'Key';
export type Result = Partial<Record<Part, string>>;

/** A `lookup` of the chart's own. */
export interface Lookup {
  readonly site: Site;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** Decides what the calls of one render return. */
export interface Answerer {
  /** With no result, Helm runs the real function, and `record` is told what it gave. */
  answer(call: Call): Promise<Result | undefined>;
  record(result: Result): void;
  /** Asked where the order of a map's keys can show. They are sorted, one way or the other. */
  reversesKeys(): Promise<boolean>;
  /** What a lookup finds. */
  lookUp(lookup: Lookup): Fields | undefined;
}

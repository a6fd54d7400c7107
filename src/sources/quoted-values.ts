import { MASK } from '../manifest/mask.ts';

/** Where Helm, Kustomize and their YAML libraries quote the input. In each, the first group stays and the rest goes. */
const QUOTATIONS: readonly RegExp[] = [
  // An unquoted value that starts with * or &.
  /(\banchor ').*(?=' (?:referenced|value contains))/g,
  /(\bcannot (?:decode|unmarshal) !!\w+ `)[^`]*/g,
  // A map or a list as Go prints it, up to a whole object.
  /((?:map\[[^\]\n]{1,20}\]|\[\])(?:interface \{\}|string)\{).*(?=\})/g,
  /(\bunsupported map key of type: [^,\n]*, key: ).*/g,
  /(\bliteral sources \[).*(?=\]: )/g,
  /(\binvalid literal source ).*(?=, expected)/g,
  /(\bfailed parsing --set\S* data: key ").*(?=" has no value)/g,
  // A value that the chart's schema refuses.
  /(\bat '[^'\n]*': ').*(?=' (?:does not match|is not valid))/g,
];

/** Kustomize repeats a patch or a generator that it cannot use. */
const REPEATED_CONFIG = /(\bwith config: `).*(?=`: )|(\[patch: ").*(?="\])/gs;

/** A renderer's error without the values that it quotes, since any of them may be a Secret's. */
export function maskQuotedValues(errorText: string): string {
  const isAboutSecret = /secret/i.test(errorText);
  const text = isAboutSecret ? errorText.replace(REPEATED_CONFIG, `$1$2${MASK}`) : errorText;
  return QUOTATIONS.reduce((masked, quotation) => masked.replace(quotation, `$1${MASK}`), text);
}

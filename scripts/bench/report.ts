import { parseArgs } from 'node:util';

const text = { type: 'string' } as const;

export const { values: flags } = parseArgs({
  options: {
    only: text,
    charts: text,
    chart: { ...text, multiple: true },
    rounds: { ...text, default: '7' },
    renders: { ...text, default: '10000' },
    front: { ...text, default: 'resident' },
    '25kb': text,
    '5mb': text,
    '12mb': text,
  },
});

export function isChosen(title: string): boolean {
  return new RegExp(flags.only ?? '').test(title);
}

export function report(title: string, measured: string, target?: { text: string; holds: boolean }): void {
  const verdict = target ? (target.holds ? 'holds' : 'MISSED') : '';
  console.log(
    `${verdict.padEnd(8)}${title.padEnd(68)} ${measured.padEnd(28)} ${target ? `target ${target.text}` : ''}`,
  );
}

export function reportRatio(title: string, [ours = 0, theirs = 0]: readonly number[], most?: number): void {
  const ratio = ours / theirs;
  const target = most === undefined ? undefined : { text: `${most}`, holds: ratio <= most };
  report(title, `${ours.toFixed(0)} / ${theirs.toFixed(0)} ms = ${ratio.toFixed(2)}`, target);
}

import type { JSX } from 'preact';

const PATHS = {
  check: 'M3.5 8.5l3 3 6-7',
  alert: 'M8 4v5M8 12v.01',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3',
  download: 'M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11',
  rules: 'M2 4.5h12M2 11.5h12M10.5 2.5v4M5.5 9.5v4',
  compare: 'M2.5 5H13l-2.5-2.5M13.5 11H3l2.5 2.5',
  edit: 'M2.5 13.5l.7-3.2L11 2.5 13.5 5l-7.8 7.8z',
  unfold: 'M5 5.5l3-3 3 3M5 10.5l3 3 3-3',
  close: 'M4 4l8 8M12 4l-8 8',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

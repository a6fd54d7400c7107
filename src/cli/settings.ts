import { loadSettings, type Settings, type SettingsInput } from '../config/settings.ts';
import { splitNames } from '../config/switches.ts';
import type { Flags, FlagValues } from './command.ts';

export const settingsFlags = {
  enable: { value: 'NAME', repeats: true, help: 'Turn on a rule or a finding' },
  disable: { value: 'NAME', repeats: true, help: 'Turn off a rule or a finding' },
  config: { value: 'FILE', help: "A configuration to lay over the source's .unflap.yaml" },
  crds: { value: 'PATH', repeats: true, help: 'A file or a folder of CRDs that live elsewhere' },
} as const satisfies Flags;

export function settingsFor(flags: FlagValues<typeof settingsFlags>, input: SettingsInput): Promise<Settings> {
  const choices = {
    enable: flags.enable?.flatMap(splitNames),
    disable: flags.disable?.flatMap(splitNames),
    configFile: flags.config,
    crds: flags.crds,
  };
  return loadSettings(input, choices, process.env);
}

import { UnflapError } from '../../errors.ts';
import { type Command, defineCommand } from '../command.ts';

export const command: Command = defineCommand({
  usage: '',
  flags: {},
  run: () => Promise.reject(new UnflapError('usage', 'explain is not built yet')),
});

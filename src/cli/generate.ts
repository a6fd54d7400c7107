import { action } from './output.ts';

export const runGenerate: () => Promise<void> = action(async () => {
  const { generate } = await import('../plugin/generate.ts');
  return { output: (await generate(process.cwd(), process.env)).output };
});
